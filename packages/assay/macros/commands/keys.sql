{# As `_object_keys`. With `extract`, also `expressions`: the select list that gives each value a column. #}
{% macro _keys_command(names, column, where, max_depth, extract, masking=none) %}
  {% set table = assay._masked_table(names, masking) %}
  {% set source = assay._filtered_rows(none, table['sql'], where) %}
  {% set column = assay._typed_column('COLUMN', table, column) %}
  {% if column.get('mask') and extract %}
    {% do exceptions.raise_compiler_error(
      'The column and its keys may be personal data, and the select statement would show the keys. Pass --show-personal.'
    ) %}
  {% elif column.get('mask') %}
    {% do column.update({'fields': masking['fields'], 'data_type': assay._shown_type(column['data_type'], true)}) %}
  {% endif %}
  {% set found = dict(assay._keys_in(none, source, column, max_depth), is_hidden='mask' in column) %}
  {% if extract %}
    {% do found.update({'table': table['sql'], 'expressions': assay._extractions(source, column, found)}) %}
  {% endif %}
  {% do return(found) %}
{% endmacro %}


{# An array stays whole, since taking it apart would change the number of rows. #}
{% macro _extractions(source, column, found) %}
  {% set document = adapter.dispatch('as_json', 'assay')(column['quoted'], column['kind']) %}
  {% set parents = [] %}
  {% for steps in found['steps'].values() %}
    {% do parents.append(steps[:-1]) %}
  {% endfor %}
  {% set leaves, numbers = [], [] %}
  {% for path, rows in found['rows'] | groupby('path', case_sensitive=true) if none not in found['steps'][path] %}
    {% set steps, types = found['steps'][path], rows | map(attribute='data_type') | reject('equalto', 'null') | list %}
    {% if types != ['object'] or steps not in parents %}
      {% set leaf = {'steps': steps, 'types': types, 'is_json': 'array' in types or 'object' in types} %}
      {% do leaves.append(leaf) %}
      {% do numbers.append(leaf) if types == ['number'] %}
    {% endif %}
  {% endfor %}
  {% for batch in numbers | batch(200) %}
    {% do assay._add_number_types(source, column, document, batch) %}
  {% endfor %}

  {% if target.type == 'postgres' and column['kind'] in ['text', 'json'] %}
    {% set document = assay._lasting_jsonb(column, found['not_json']) %}
  {% endif %}
  {% set expressions, taken = [], [] %}
  {% for leaf in leaves %}
    {% set value = adapter.dispatch('json_at', 'assay')(document, leaf['steps'], leaf['is_json']) %}
    {% set data_type = 'boolean' if leaf['types'] == ['boolean'] else leaf.get('data_type') %}
    {% set name = assay._free_name(leaf['steps'], taken) %}
    {% do taken.append(name) %}
    {% do expressions.append(('cast(' ~ value ~ ' as ' ~ data_type ~ ')' if data_type else value) ~ ' as ' ~ assay._quote(assay._stored_name(name))) %}
  {% endfor %}
  {% do return(expressions) %}
{% endmacro %}


{# The function that forgives broken text on Postgres ends with this session, so a model cannot call it. #}
{% macro _lasting_jsonb(column, broken_rows) %}
  {% if broken_rows %}
    {% do exceptions.raise_compiler_error(
      'Rows that are not JSON: ' ~ broken_rows ~ '. The select would fail on them, so leave them out with --where.'
    ) %}
  {% endif %}
  {% do return('cast(' ~ column['quoted'] ~ ' as jsonb)') %}
{% endmacro %}


{# A float would round a long id, so whole numbers get an integer type, or stay text if they are too long for one. #}
{% macro _add_number_types(source, column, document, leaves) %}
  {% set measures = [] %}
  {% for leaf in leaves %}
    {% set text = adapter.dispatch('json_at', 'assay')(document, leaf['steps'], false) %}
    {% set is_fraction = text ~ " like '%.%' or lower(" ~ text ~ ") like '%e%'" %}
    {% do measures.append('count(case when ' ~ is_fraction ~ ' then 1 end) as assay_fractions_' ~ loop.index) %}
    {% do measures.append('max(case when ' ~ is_fraction ~ ' then 0 else length(' ~ text ~ ') end) as assay_digits_' ~ loop.index) %}
  {% endfor %}
  {% set sql = adapter.dispatch('json_preamble', 'assay')(column['kind']) ~ '\nselect ' ~ measures | join(',\n  ') ~ '\nfrom ' ~ source %}
  {% for fractions, digits in assay._shown_rows(sql)[0] | batch(2) %}
    {% if not fractions and (digits or 0) <= 18 %}
      {% do leaves[loop.index0].update({'data_type': 'bigint'}) %}
    {% elif target.type == 'postgres' %}
      {% do leaves[loop.index0].update({'data_type': 'numeric'}) %}
    {% elif digits <= 15 %}
      {% do leaves[loop.index0].update({'data_type': assay._measure_float_type()}) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{% macro _free_name(steps, taken) %}
  {% set words = modules.re.sub('([a-z0-9])([A-Z])', '\\1_\\2', steps | join('_')) | lower %}
  {% set name = modules.re.sub('[^a-z0-9]+', '_', words).strip('_')[:56] or 'key' %}
  {% set name = 'key_' ~ name if name[0].isdigit() else name %}
  {% for number in range(1, taken | length + 2) %}
    {% set numbered = name if loop.first else name ~ '_' ~ number %}
    {% do return(numbered) if numbered not in taken %}
  {% endfor %}
{% endmacro %}


{# The value under these keys, as JSON or as text. #}
{% macro default__json_at(document, steps, is_json) %}
  {# A pointer would take a key of digits for a position in an array too, so such a key gets a path of its own. #}
  {% set paths = [] %}
  {% for step in steps %}
    {% if step.isdigit() %}
      {% do paths.append('$."' ~ step ~ '"') %}
    {% else %}
      {% set pointer = paths.pop() if paths and paths[-1].startswith('/') else '' %}
      {% do paths.append(pointer ~ '/' ~ step.replace('~', '~0').replace('/', '~1')) %}
    {% endif %}
  {% endfor %}
  {% set value = namespace(sql=document) %}
  {% for path in paths %}
    {% set function = 'json_extract_string(' if loop.last and not is_json else 'json_extract(' %}
    {% set value.sql = function ~ value.sql ~ ', ' ~ assay._text(path) ~ ')' %}
  {% endfor %}
  {% do return(value.sql) %}
{% endmacro %}

{% macro postgres__json_at(document, steps, is_json) -%}
  ({{ document }}{% for step in steps %} {{ '->>' if loop.last and not is_json else '->' }} {{ assay._text(step) }}{% endfor %})
{%- endmacro %}

{% macro snowflake__json_at(document, steps, is_json) %}
  {% set value = assay._subscripted(document, steps) %}
  {% do return(value if is_json else 'cast(' ~ value ~ ' as varchar)') %}
{% endmacro %}

{% macro bigquery__json_at(document, steps, is_json) %}
  {% set value = assay._subscripted(document, steps) %}
  {% do return(value if is_json else 'json_value(' ~ value ~ ')') %}
{% endmacro %}

{% macro spark__json_at(document, steps, is_json) %}
  {% set path = ['$'] %}
  {% for step in steps %}
    {% do path.append("['" ~ step ~ "']" if '"' in step else '["' ~ step ~ '"]') %}
  {% endfor %}
  {% do return('variant_get(' ~ document ~ ', ' ~ assay._text(path | join) ~ (')' if is_json else ", 'string')")) %}
{% endmacro %}

{% macro _subscripted(document, steps) -%}
  {{ document }}{% for step in steps %}[{{ assay._text(step) }}]{% endfor %}
{%- endmacro %}
