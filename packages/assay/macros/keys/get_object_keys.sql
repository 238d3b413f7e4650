{% macro get_object_keys(column=none, table=none, schema=none, database=none, where=none, max_depth=10, print=true) %}
  {% set usage = {'name': 'get_object_keys', 'example': "assay.get_object_keys('payload', 'events')"} %}
  {% do assay._check_call(usage, varargs, kwargs) %}
  {% if assay._required(usage, 'column', column) is not string %}
    {% do assay._refuse(usage, '`column` must be the name of one column.') %}
  {% endif %}
  {% do assay._required(usage, 'table', table) %}
  {% set is_printed = assay._boolean(usage, 'print', print) %}
  {% set max_depth = assay._number(usage, 'max_depth', max_depth, whole=true) | int %}
  {% if max_depth < 1 or max_depth > 50 %}
    {% do assay._refuse(usage, '`max_depth` must be from 1 to 50.') %}
  {% endif %}
  {% if not execute %}
    {% do return([]) %}
  {% endif %}
  {% set found = assay._object_keys(usage, assay._table_named(usage, table, schema, database), column, where, max_depth) %}
  {% if is_printed %}
    {% do assay._print_table(found['rows'], ['key', 'path', 'data_type', 'total_count']) %}
  {% endif %}
  {% do assay._print_what_keys_omit(found, max_depth) %}
  {% do return(found['rows']) %}
{% endmacro %}


{% macro _print_what_keys_omit(found, max_depth) %}
  {% if found['not_json'] %}
    {% do print('Rows that are not JSON: ' ~ found['not_json']) %}
  {% endif %}
  {% if found['scalars'] %}
    {% do print('Rows that hold neither an object nor an array: ' ~ found['scalars']) %}
  {% endif %}
  {% if found['goes_deeper'] %}
    {% do print('Stopped at max_depth ' ~ max_depth ~ '. There are deeper values. Raise max_depth to see them.') %}
  {% endif %}
{% endmacro %}


{# A mapping of `rows`, `not_json`, `scalars`, `goes_deeper` and each path's `steps`, in which none is any array position. #}
{% macro _object_keys(usage, relation, column, where=none, max_depth=10) %}
  {% set stored = assay._stored_columns(usage, relation) %}
  {% if stored is none %}
    {% do return(assay._read_key_counts([], max_depth)) %}
  {% endif %}
  {% set source = assay._filtered_rows(usage, relation, where) %}
  {% do return(assay._keys_in(usage, source, assay._find_column(usage, 'column', stored, column), max_depth)) %}
{% endmacro %}


{% macro _keys_in(usage, source, column, max_depth) %}
  {% if column['kind'] not in ['json', 'text', 'struct', 'map', 'array'] %}
    {% do assay._refuse(usage, '`column` must hold JSON, text or nested values, not ' ~ column['data_type'] ~ '.') %}
  {% endif %}
  {% do return(assay._read_key_counts(run_query(assay._key_counts_sql(source, column, max_depth)).rows, max_depth)) %}
{% endmacro %}


{% macro _read_key_counts(counts, max_depth) %}
  {% set found = {'rows': [], 'steps': {}, 'not_json': 0, 'scalars': 0, 'goes_deeper': false} %}
  {% for row in counts %}
    {% set depth, pointer, data_type, total = row[0] | int, row[1], row[2], row[3] | int %}
    {% if depth > max_depth %}
      {% do found.update({'goes_deeper': true}) %}
    {% elif depth > 0 %}
      {% set place = assay._read_pointer(pointer) %}
      {% do found['steps'].update({place['path']: place['steps']}) %}
      {% do found['rows'].append({'key': place['key'], 'path': place['path'], 'data_type': data_type, 'total_count': total}) %}
    {% elif data_type not in ['object', 'array'] %}
      {% set tally = 'not_json' if data_type == 'invalid' else 'scalars' %}
      {% do found.update({tally: found[tally] + total}) %}
    {% endif %}
  {% endfor %}
  {# Sorted here, as collations differ. Each sort keeps the order of the one before among equals. #}
  {% set by_path = found['rows'] | sort(attribute='data_type') | sort(attribute='path', case_sensitive=true) %}
  {% do found.update({'rows': by_path | sort(attribute='total_count', reverse=true) | list}) %}
  {% do return(found) %}
{% endmacro %}


{% macro _read_pointer(pointer) %}
  {% set place = namespace(key='', path='', steps=[]) %}
  {% for step in pointer.split('/')[1:] %}
    {% if step == '~2' %}
      {% set place.key = '[]' %}
      {% set place.path = place.path ~ '[]' %}
    {% else %}
      {% set place.key = step.replace('~1', '/').replace('~0', '~') %}
      {% set is_plain = place.key and not modules.re.search('\\W', place.key) %}
      {% set quoted = '"' ~ place.key.replace('\\', '\\\\').replace('"', '\\"') ~ '"' %}
      {% set place.path = place.path ~ ('' if loop.first else '.') ~ (place.key if is_plain else quoted) %}
    {% endif %}
    {% do place.steps.append(none if step == '~2' else place.key) %}
  {% endfor %}
  {% do return({'key': place.key, 'path': place.path, 'steps': place.steps}) %}
{% endmacro %}
