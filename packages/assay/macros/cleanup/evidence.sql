{# The last word on the candidates that have no reason of their own to stay. #}

{# With no evidence to go by, a schema that a loader writes into is left alone. #}
{% macro _spare_source_schemas(candidates, loaded) %}
  {% for relation in candidates if relation['verdict'] == 'drop' and relation['schema'] | lower in loaded %}
    {% do relation.update({'verdict': 'keep', 'reason': 'its schema holds a source, and is not named in `schemas`'}) %}
  {% endfor %}
{% endmacro %}


{% macro _require_evidence(candidates, evidence, chosen, live, loaded) %}
  {% set by_name = {} %}
  {% for each in evidence %}
    {% do by_name.setdefault(assay._case_key(each['identifier']), []).append(each) %}
  {% endfor %}
  {% set built = live | map(attribute='schema') | map('lower') | unique | list %}
  {% for relation in candidates %}
    {% set schema = relation['schema'] | lower %}
    {% set is_ours = schema in built or (schema ~ '_').startswith(target.schema | lower ~ '_') %}
    {# A raw table often has the name of the model that cleans it. #}
    {% set trusts_names = is_ours and (schema not in loaded or relation['type'] == 'view') %}
    {% set found = 'named with --drop' if relation in chosen else assay._evidence_for(relation, by_name, trusts_names) %}
    {% do relation.update({'evidence': found}) %}
    {% if relation['verdict'] == 'drop' %}
      {% do relation.update({'verdict': 'drop' if found else 'keep', 'reason': found or 'not ours as far as we know'}) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{# Each piece of evidence has `identifier` and `reason`. One with no `database` and `schema` rests on the name alone. #}
{% macro _evidence_for(relation, by_name, trusts_names) %}
  {% set name = modules.re.sub('(?i)__dbt_(tmp|backup)$', '', relation['identifier']) %}
  {% for each in by_name.get(assay._case_key(name), []) %}
    {% if 'schema' not in each %}
      {% do return(each['reason'] if trusts_names else none) %}
    {% elif each['schema'] | lower == relation['schema'] | lower and assay._in_database([each], relation['database']) %}
      {% do return(each['reason']) %}
    {% endif %}
  {% endfor %}
  {% do return(none) %}
{% endmacro %}


{# The one candidate that each name means. A name in the exact case comes first. #}
{% macro _chosen_relations(names, candidates) %}
  {% set chosen = [] %}
  {% for name in names %}
    {% set exact, alike = [], [] %}
    {% for relation in candidates %}
      {% set short = relation['schema'] ~ '.' ~ relation['identifier'] %}
      {% set spellings = [relation['identifier'], short, relation['database'] ~ '.' ~ short] %}
      {% do exact.append(relation) if name in spellings else none %}
      {% do alike.append(relation) if assay._bare(name) in spellings | map('lower') else none %}
    {% endfor %}
    {% set meant = exact or alike %}
    {% if meant | length != 1 %}
      {% do exceptions.raise_compiler_error('--drop ' ~ assay._printable(name) ~ (
        ' fits more than one relation. Write SCHEMA.NAME, as the plan does.' if meant
        else ' is not in the plan. It may be misspelt, still built by the project, or in a schema that needs --schema.'
      )) %}
    {% endif %}
    {% do chosen.extend(meant) %}
  {% endfor %}
  {% do return(chosen) %}
{% endmacro %}
