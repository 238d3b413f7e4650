{#
  Decides what to drop. It changes nothing, prints nothing and does not read the graph.

  `scope` has `database`, `prefix`, `schemas` and `exclude`.
  `known` has the lists `live`, `protected` and `sources`, of mappings of `database`, `schema` and `identifier` as
  the warehouse stores them. A protected one may add a `reason`, and a `type` that it is limited to.
  It may also have `snapshot_columns`: lists of renamed snapshot columns.
  With `evidence`, only what that covers is dropped, and what `chosen` in `scope` names.

  The plan has the schemas `looked_at` and `not_looked_at`, all `candidates`, and the `drops` among them in order.
#}
{% macro _cleanup_plan(usage, scope, known) %}
  {% set database = assay._cleanup_database(usage, scope['database'], known['live']) %}
  {% set live = assay._in_database(known['live'], database) %}
  {% set schemas = assay._cleanup_schemas(usage, scope, database, live) %}
  {% set catalog = adapter.dispatch('cleanup_catalog', 'assay')(database, schemas['nearby']) if schemas['looked_at'] else [] %}
  {% set guards = assay._cleanup_guards(scope['exclude'], known, database) %}

  {% set candidates = [] %}
  {% for schema in schemas['looked_at'] %}
    {% set present = catalog | selectattr('schema', 'equalto', schema) | selectattr('database', 'equalto', database) | list %}
    {% set names = assay._live_names(live, schema, present) %}
    {% set columns = {} %}
    {% for entry in present | sort(attribute='identifier') if assay._case_key(entry['identifier']) not in names['exact'] %}
      {% set reason = assay._guard_reason(entry, guards) or assay._kinship_reason(entry, names) %}
      {% if not reason and entry['type'] not in assay._droppable_types() %}
        {% set reason = 'this type is never dropped' %}
      {% elif not reason and entry['type'] == 'table' %}
        {% if entry['identifier'] not in columns %}
          {% do columns.update(adapter.dispatch('cleanup_columns', 'assay')(entry)) %}
        {% endif %}
        {% set reason = assay._snapshot_reason(columns.get(entry['identifier']), known.get('snapshot_columns', [])) %}
      {% endif %}
      {% do candidates.append({
        'database': database, 'schema': schema, 'identifier': entry['identifier'], 'type': entry['type'],
        'verdict': 'keep' if reason else 'drop', 'reason': reason or 'nothing in the project builds it',
      }) %}
    {% endfor %}
  {% endfor %}
  {% set named = scope['schemas'] | map('lower') | map('replace', '"', '') | list %}
  {% set loaded = assay._in_database(known['sources'], database) | map(attribute='schema') | map('lower') | reject('in', named) | list %}
  {% if 'evidence' in known %}
    {% do assay._require_evidence(candidates, known['evidence'], assay._chosen_relations(scope['chosen'], candidates), live, loaded) %}
  {% else %}
    {% do assay._spare_source_schemas(candidates, loaded) %}
  {% endif %}
  {% set drops = assay._drops_in_order(candidates, catalog) %}
  {% do return({'looked_at': schemas['looked_at'], 'not_looked_at': schemas['not_looked_at'], 'candidates': candidates, 'drops': drops}) %}
{% endmacro %}


{% macro _case_key(name) %}
  {% do return(name | lower if target.type in ['duckdb', 'spark'] else name) %}
{% endmacro %}


{% macro _cleanup_database(usage, written, live) %}
  {% if target.type == 'databricks' %}
    {% do exceptions.raise_compiler_error('assay cannot read the catalogs of databricks, so it drops nothing there.') %}
  {% elif target.type == 'spark' %}
    {% do return(none) %}
  {% elif written is not string or not written | trim %}
    {% do assay._refuse(usage, '`database` must be a name.') %}
  {% elif target.type == 'postgres' and written != target.database %}
    {% do assay._refuse(usage, '`database` must be ' ~ target.database ~ ', because a Postgres connection can reach only one database.') %}
  {% endif %}
  {% set is_stored = target.type == 'postgres' or live | selectattr('database', 'equalto', written) | list %}
  {% do return(written if is_stored else assay._stored_name(written)) %}
{% endmacro %}


{% macro _in_database(relations, database) %}
  {% set found = [] %}
  {% for relation in relations if not database or (relation['database'] or database) | lower == database | lower %}
    {% do found.append(relation) %}
  {% endfor %}
  {% do return(found) %}
{% endmacro %}


{# `nearby` schemas are searched for dependents, where the warehouse cannot list the whole database at once. #}
{% macro _cleanup_schemas(usage, scope, database, live) %}
  {% if scope['prefix'] is not string or not scope['prefix'] | trim %}
    {% do assay._refuse(usage, '`schema_prefix` must be text that is not empty.') %}
  {% endif %}
  {% set existing = [] %}
  {% for schema in adapter.dispatch('cleanup_schemas', 'assay')(database) | sort %}
    {% if schema | lower != 'information_schema' and not (target.type in ['postgres', 'duckdb'] and schema.startswith('pg_')) %}
      {% do existing.append(schema) %}
    {% endif %}
  {% endfor %}
  {% set built, named = [], [] %}
  {% for schema in live | map(attribute='schema') | unique(case_sensitive=true) %}
    {% do built.append(assay._case_key(schema)) %}
  {% endfor %}
  {% for written in scope['schemas'] %}
    {% set key = assay._case_key(assay._stored_name(written)) %}
    {% if key not in (existing | map('lower') | list if target.type == 'duckdb' else existing) %}
      {% do assay._refuse(usage, 'the schema `' ~ written ~ '` does not exist, or is a system schema.') %}
    {% endif %}
    {% do named.append(key) %}
  {% endfor %}
  {% set found = {'looked_at': [], 'not_looked_at': [], 'nearby': []} %}
  {% for schema in existing %}
    {% set key, has_prefix = assay._case_key(schema), (schema | lower).startswith(scope['prefix'] | lower) %}
    {% do found['looked_at' if key in named or (key in built and has_prefix) else 'not_looked_at'].append(schema) %}
    {% if key in named or key in built or has_prefix %}
      {% do found['nearby'].append(schema) %}
    {% endif %}
  {% endfor %}
  {% do return(found) %}
{% endmacro %}
