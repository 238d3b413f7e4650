{# What the graph knows, as the plain lists that `_cleanup_plan` takes. #}
{% macro _project_relations(graph) %}
  {% set known = {'live': [], 'protected': [], 'sources': [], 'snapshot_columns': []} %}
  {% for node in graph['nodes'].values() if node['resource_type'] in ['model', 'seed', 'snapshot', 'test'] %}
    {% set settings, relation = node['config'], assay._stored_relation(node, node['alias']) %}
    {% if node['resource_type'] == 'test' and not settings.get('store_failures') %}
      {% do relation.update({'reason': 'failures of a test, from --store-failures'}) %}
      {% do known['protected'].append(relation) %}
    {% elif settings['materialized'] != 'ephemeral' %}
      {% do known['live'].append(relation) %}
    {% endif %}
    {% if node.get('version') is not none %}
      {% set pointer = assay._stored_relation(node, (settings.get('latest_version_pointer') or {}).get('alias') or node['name']) %}
      {% do pointer.update({'type': 'view', 'reason': 'may point to the latest version of a model'}) %}
      {% do known['protected'].append(pointer) %}
    {% endif %}
    {% set renamed = (settings.get('snapshot_meta_column_names') or {}).values() | select | list %}
    {% if renamed %}
      {% do known['snapshot_columns'].append(renamed) %}
    {% endif %}
  {% endfor %}
  {% for source in graph['sources'].values() %}
    {% do known['sources'].append(assay._stored_relation(source, source['identifier'])) %}
  {% endfor %}
  {% for query in graph.get('saved_queries', {}).values() %}
    {% for export in query.get('exports') or [] %}
      {% do known['protected'].append({
        'database': export['config'].get('database'), 'schema': export['config'].get('schema_name') or target.schema,
        'identifier': export['config'].get('alias') or export['name'], 'reason': 'export of a saved query',
      }) %}
    {% endfor %}
  {% endfor %}
  {% do return(known) %}
{% endmacro %}


{# A node's names as the warehouse stores them: a part that dbt does not quote has its case folded. #}
{% macro _stored_relation(node, identifier) %}
  {% set written = node.get('relation_name') or api.Relation.create(node['database'], node['schema'], identifier) | string %}
  {% set schema, database = node['schema'], node['database'] %}
  {% do return({
    'database': database if not database or written.startswith('"' ~ database ~ '"') else assay._stored_name(database),
    'schema': schema if '"' ~ schema ~ '".' in written else assay._stored_name(schema),
    'identifier': identifier if written.endswith('"' ~ identifier ~ '"') else assay._stored_name(identifier),
  }) %}
{% endmacro %}
