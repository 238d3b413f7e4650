{# The relation that `table` stands for. With no schema, the name of a model, seed or snapshot comes first. #}
{% macro _table_named(usage, table, schema, database) %}
  {% if table is not string %}
    {% if table.identifier is not defined %}
      {% do assay._refuse(usage, '`table` must be a name, ref() or source().') %}
    {% elif schema is not none or database is not none %}
      {% do assay._refuse(usage, '`schema` and `database` go with a name in `table`, not with ref() or source().') %}
    {% endif %}
    {% do return(table) %}
  {% endif %}
  {% set node = assay._node_named(usage, table) if schema is none else none %}
  {% if node %}
    {% do return(api.Relation.create(database or node['database'], node['schema'], node['alias'])) %}
  {% endif %}
  {% set parts = {'database': database or target.get('database'), 'schema': schema or target.schema, 'identifier': table} %}
  {% set names = {} %}
  {% set quoting = {} %}
  {% for part, written in parts.items() %}
    {% if written and written is not string %}
      {% do assay._refuse(usage, '`' ~ part ~ '` must be text.') %}
    {% endif %}
    {% do names.update({part: assay._stored_name(written) if written and written[0] in '"`' else written}) %}
    {% if written and not modules.re.match('^[A-Za-z_][A-Za-z0-9_$]*$', written) %}
      {% do quoting.update({part: true}) %}
    {% endif %}
  {% endfor %}
  {% set relation = api.Relation.create(none if target.type == 'spark' else names['database'], names['schema'], names['identifier']) %}
  {% do return(relation.quote(**quoting)) %}
{% endmacro %}


{% macro _node_named(usage, name) %}
  {% set found = [] %}
  {% for node in graph['nodes'].values() if node['name'] == name and node['resource_type'] in ['model', 'seed', 'snapshot'] %}
    {% if node.get('version') | string == node.get('latest_version') | string %}
      {% do found.append(node) %}
    {% endif %}
  {% endfor %}
  {% set found = (found | selectattr('package_name', 'equalto', project_name) | list) or found %}
  {% if found | length > 1 %}
    {% do assay._refuse(usage, 'several packages have a `' ~ name ~ '`. Give its `schema`.') %}
  {% elif found and found[0]['config']['materialized'] == 'ephemeral' %}
    {% do assay._refuse(usage, '`table` is ephemeral, so it has no table or view in the warehouse.') %}
  {% endif %}
  {% do return(found[0] if found else none) %}
{% endmacro %}


{# The columns of a table that will be queried on its own. None if it is not built yet, and dbt is only compiling. #}
{% macro _stored_columns(usage, relation) %}
  {% if relation.is_cte %}
    {% do assay._refuse(usage, '`table` is ephemeral, so it has no table or view in the warehouse.') %}
  {% endif %}
  {% do return(assay._columns_of(usage, relation)) %}
{% endmacro %}


{# What follows `from`. The filter has lines of its own, as it may end in a comment. #}
{% macro _filtered_rows(usage, relation, where) %}
  {% if where is not none and where is not string %}
    {% do assay._refuse(usage, '`where` must be a SQL condition, as text.') %}
  {% endif %}
  {% set condition = modules.re.sub('(?i)^where\\b', '', (where or '') | trim) %}
  {% do return(relation ~ (' where (\n' ~ condition ~ '\n)' if condition else '')) %}
{% endmacro %}
