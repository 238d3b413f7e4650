{% macro create_table_profile(
  table=none, schema=none, database=none, print=true, columns=none, exclude_columns=none, where=none, approximate=false
) %}
  {% set usage = {'name': 'create_table_profile', 'example': "assay.create_table_profile('orders')"} %}
  {% do assay._check_call(usage, varargs, kwargs) %}
  {% do assay._required(usage, 'table', table) %}
  {% set is_printed = assay._boolean(usage, 'print', print) %}
  {% set approximate = assay._boolean(usage, 'approximate', approximate) %}
  {% set columns = assay._column_list(usage, 'columns', columns) %}
  {% set exclude_columns = assay._column_list(usage, 'exclude_columns', exclude_columns) %}
  {% if not execute %}
    {% do return([]) %}
  {% endif %}
  {% set relation = assay._table_named(usage, table, schema, database) %}
  {% set profile = assay._profile(usage, relation, columns, exclude_columns, where, approximate) %}
  {% if is_printed and profile %}
    {% do assay._print_table(profile, profile[0].keys() | list) %}
  {% endif %}
  {% do return(profile) %}
{% endmacro %}


{# One mapping of plain values for each column. It neither reads the graph nor prints. #}
{% macro _profile(usage, relation, columns=[], exclude_columns=[], where=none, approximate=false) %}
  {% set stored = assay._stored_columns(usage, relation) %}
  {% if stored is none %}
    {% do return([]) %}
  {% endif %}
  {% set chosen = assay._profiled_columns(usage, stored, columns, exclude_columns) %}
  {% set place = {'database_name': relation.database, 'schema_name': relation.schema, 'table_name': relation.identifier} %}
  {% set profile = [] %}
  {% for row in assay._measured_columns(assay._filtered_rows(usage, relation, where), chosen, approximate) %}
    {% do profile.append(dict(place, **row)) %}
  {% endfor %}
  {% do return(profile) %}
{% endmacro %}


{% macro _measured_columns(source, columns, approximate) %}
  {% set estimate = approximate and target.type != 'postgres' %} {# Postgres has no estimator. #}
  {% set profile = [] %}
  {# Five measures a column stay far below Postgres's 1,664 in a select, and bound the memory of exact counts. #}
  {% for batch in columns | batch(50) %}
    {% set cells = run_query(assay._profile_sql(source, batch, estimate)).rows[0] | list %}
    {% for column in batch %}
      {% set row = {'column_name': column['name'], 'ordinal_position': column['position']} %}
      {% set start = 1 + 5 * loop.index0 %}
      {% do row.update(assay._profile_figures(column, cells[0] | int, cells[start:start + 5], estimate)) %}
      {% if approximate %}
        {% do row.update({'distinct_is_estimate': estimate and row['distinct_count'] is not none}) %}
      {% endif %}
      {% do profile.append(row) %}
    {% endfor %}
  {% endfor %}
  {% do return(profile) %}
{% endmacro %}


{% macro _profiled_columns(usage, stored, columns, exclude_columns) %}
  {% set named = {'columns': [], 'exclude_columns': []} %}
  {% for argument, names in [['columns', columns], ['exclude_columns', exclude_columns]] %}
    {% for written in names %}
      {% do named[argument].append(assay._find_column(usage, argument, stored, written)['name']) %}
    {% endfor %}
  {% endfor %}
  {% set chosen = [] %}
  {% for column in stored %}
    {% if (not columns or column['name'] in named['columns']) and column['name'] not in named['exclude_columns'] %}
      {% do column.update({'position': loop.index}) %}
      {% do chosen.append(column) %}
    {% endif %}
  {% endfor %}
  {% if not chosen %}
    {% do assay._refuse(usage, '`exclude_columns` leaves no column.') %}
  {% endif %}
  {% do return(chosen) %}
{% endmacro %}


{% macro _profile_figures(column, rows, cells, estimate) %}
  {% set filled, distinct, greatest, least, mean = cells %}
  {% set filled = filled | int %}
  {% set distinct = 0 if rows == 0 else none if distinct is none else [distinct | int, filled] | min %}
  {% if rows == 0 or distinct is none or (estimate and filled == rows) %}
    {% set is_unique = none %}
  {% else %}
    {% set is_unique = distinct == rows %}
  {% endif %}
  {# dbt makes up a length for text that has none. #}
  {% set data_type = column['data_type'].split('(')[0] if column['kind'] == 'text' else column['data_type'] %}
  {% do return({
    'row_count': rows, 'distinct_count': distinct, 'null_count': rows - filled, 'is_unique': is_unique,
    'max': assay._figure_text(greatest, column['kind']), 'min': assay._figure_text(least, column['kind']),
    'avg': none if mean is none else '%.15g' | format(mean | float), 'data_type': data_type,
  }) %}
{% endmacro %}


{# Warehouses differ in trailing zeros, and in how they spell exponents and NaN. #}
{% macro _figure_text(value, kind) %}
  {% if value is none %}
    {% do return(none) %}
  {% endif %}
  {% set text = (value | float + 0.0) | string if kind == 'float' else value | string %}
  {% do return(modules.re.sub('([.][0-9]*[1-9])0+$|[.]0+$', '\\1', text)) %}
{% endmacro %}
