{# For `assay report`: the first rows that a test stored. A masked column's values never leave the warehouse.
   `hidden` has the names to mask. `shown`, unless it is none, has the only names to leave unmasked. #}
{% macro _stored_failures(names, hidden, shown, limit, longest, mask) %}
  {% set table = assay._stored_table(names) %}
  {% set cells, masked = [], [] %}
  {% for column in table['columns'] %}
    {% set name = column['name'] | lower %}
    {# DuckDB numbers the second of two columns with one name. #}
    {% set first_name = modules.re.sub('[_:][0-9]+$', '', name) %}
    {% if name in hidden or first_name in hidden or (shown is not none and name not in shown) %}
      {% do masked.append(column['name']) %}
      {% set value = assay._shown('case when ' ~ column['quoted'] ~ ' is not null then ' ~ assay._text(mask) ~ ' end', 'text') %}
    {% else %}
      {% set value = assay._shown(column['quoted'], column['kind']) %}
    {% endif %}
    {# Room for `_shown`'s own mark, and for the caller to see that a value was longer. #}
    {% do cells.append('substr(' ~ value ~ ', 1, ' ~ (longest + 10) ~ ') as c' ~ loop.index) %}
  {% endfor %}
  {% set rows = assay._shown_rows('select ' ~ cells | join(', ') ~ ' from ' ~ table['sql'] ~ ' limit ' ~ limit) %}
  {% set total = rows | length if rows | length < limit else run_query('select count(*) as n from ' ~ table['sql']).rows[0][0] | int %}
  {% do return({'columns': table['columns'] | map(attribute='name') | list, 'masked': masked, 'rows': rows, 'total': total}) %}
{% endmacro %}
