{#
  Rows that have an identical partner cancel out. Of the rest, one row on each side with the same key is a changed row,
  and all others are on one side only. So a duplicated key neither multiplies rows nor hides one.
#}
{% macro _reconcile_rows(a, b, where, attach, renamed, maskings, key, only, without, percent, absolute, limit) %}
  {% set both = assay._paired_tables(a, b, where, attach, renamed, maskings) %}
  {% set key_pairs = assay._named_pairs('--key', both, key) %}
  {% set columns = assay._compared_columns(both, key_pairs, assay._named_pairs('--column', both, only), without) %}
  {% set values = [] %}
  {% for pair in key_pairs + columns['pairs'] %}
    {% do values.append(assay._united(pair)) %}
  {% endfor %}
  {% set keys = values[:key_pairs | length] %}
  {% set sides = [] %}
  {% for source in both['sources'] %}
    {% do sides.append(assay._side_counts(source, keys, loop.index0, limit)) %}
  {% endfor %}
  {% set can_join = target.type == 'duckdb' and not sides[0]['duplicates'] and not sides[1]['duplicates'] %}
  {% set names = values | map(attribute='name') | list %}
  {% do return(dict(
    columns, pairs=none, key=names[:keys | length], columns=names[keys | length:], sides=sides,
    hidden=values | selectattr('mask') | map(attribute='name') | list,
    rows=assay._shown_rows(assay._differing_rows_sql(both['sources'], values, keys | length, can_join, percent, absolute, limit))
  )) %}
{% endmacro %}


{# Counting one column's values is quicker than listing its duplicates, and there are seldom any. #}
{% macro _side_counts(source, keys, side, limit) %}
  {% set column = keys[0]['pair'][side] %}
  {% set is_plain = keys | length == 1 and not keys[0]['is_text'] and (column['kind'] == 'text' or keys[0]['values'][side] == column['quoted']) %}
  {% set distinct = adapter.dispatch('distinct_count', 'assay')(column, source) if is_plain else '0' %}
  {% set rows, values = assay._shown_rows('select count(*) as assay_rows, ' ~ distinct ~ ' as assay_keys from ' ~ source)[0] %}
  {% do return({'rows': rows, 'duplicates': [] if rows == values else assay._shown_rows(assay._duplicated_keys_sql(source, keys, side, limit))}) %}
{% endmacro %}


{# Rows of: how many keys are duplicated, this key's rows, and its parts. #}
{% macro _duplicated_keys_sql(source, keys, side, limit) %}
select count(*) over () as assay_keys, assay_count
  {%- for key in keys %},
  {{ assay._shown_or_masked('assay_key_' ~ loop.index, 'text' if key['is_text'] else key['pair'][side]['kind'], key['mask']) }} as assay_shown_{{ loop.index }}
  {%- endfor %}
from (
  select {% for key in keys %}{{ key['values'][side] }} as assay_key_{{ loop.index }}, {% endfor %}count(*) as assay_count
  from {{ source }}
  group by {{ range(1, keys | length + 1) | join(', ') }}
  having count(*) > 1
) as assay_duplicates
order by assay_count desc{% for key in keys %}, assay_key_{{ loop.index }}{% endfor %}
limit {{ limit }}
{% endmacro %}


{#
  The first `limit` rows of each verdict: the verdict, its number of rows, this row's copies and its key. Then for each
  other column its value, its partner's, whether they differ, and in how many changed rows they do.
#}
{% macro _differing_rows_sql(sources, values, key_count, can_join, percent, absolute, limit) %}
  {% set parts = [] %} {# A column is compared by its value and by each of its further forms. #}
  {% set beyond = {} %} {# By column that has a tolerance. #}
  {% for value in values %}
    {% set column = loop.index %}
    {% do parts.append({'name': 'assay_value_' ~ column, 'column': column, 'values': value['values']}) %}
    {% for forms in value['further'] %}
      {% do parts.append({'name': 'assay_form_' ~ column ~ '_' ~ loop.index, 'column': column, 'values': forms}) %}
    {% endfor %}
    {% if column > key_count and assay._has_tolerance(value, percent, absolute) %}
      {% set a, b = value['pair'] %}
      {% set name = ('assay_value_' if a['data_type'] == b['data_type'] else 'assay_number_') ~ column %}
      {% if a['data_type'] != b['data_type'] %} {# The union may round one side by more than the tolerance. #}
        {% set as_float = ' as ' ~ assay._measure_float_type() ~ ')' %}
        {% do parts.append({'name': name, 'column': column, 'values': ['cast(' ~ a['quoted'] ~ as_float, 'cast(' ~ b['quoted'] ~ as_float]}) %}
      {% endif %}
      {% do beyond.update({column: assay._beyond_tolerance(name, value['pair'], percent, absolute)}) %}
    {% endif %}
  {% endfor %}
  {% set key = parts | selectattr('column', 'le', key_count) | map(attribute='name') | join(', ') %}
  {% set others = range(key_count + 1, values | length + 1) %}
with {{ (assay._unmatched_by_join if can_join else assay._unmatched_by_grouping)(sources, parts, key_count) }},

assay_keyed as (
  select *,
    sum(abs(assay_surplus)) over (partition by {{ key }}) = 2 and sum(assay_surplus) over (partition by {{ key }}) = 0 as assay_is_changed
    {%- for part in parts if part['column'] > key_count %},
    lead({{ part['name'] }}) over (partition by {{ key }} order by assay_surplus desc) as {{ part['name'] }}_other
    {%- endfor %}
  from assay_unmatched
),

assay_judged as (
  select *, case when assay_is_changed then 'changed' when assay_surplus > 0 then 'only_in_a' else 'only_in_b' end as assay_verdict
    {%- for column in others %},
    case when assay_is_changed and (
      {%- for part in parts if part['column'] == column and part['name'] != 'assay_number_' ~ column %}
      {{ '' if loop.first else 'or ' }}{{ part['name'] }} is distinct from {{ part['name'] }}_other
      {%- endfor %}
    ) then {{ beyond.get(column, 1) }} else 0 end as assay_differs_{{ column }}
    {%- endfor %}
  from assay_keyed
  where assay_surplus > 0 or not assay_is_changed
),

assay_ranked as (
  select *,
    row_number() over (partition by assay_verdict order by {{ key }}) as assay_rank,
    sum(abs(assay_surplus)) over (partition by assay_verdict) as assay_total
    {%- for column in others %},
    sum(assay_differs_{{ column }}) over (partition by assay_verdict) as assay_total_{{ column }}
    {%- endfor %}
  from assay_judged
  {%- if beyond %}
  where not assay_is_changed{% for column in others %} or assay_differs_{{ column }} = 1{% endfor %}
  {%- endif %}
)

select {{ assay._shown('assay_verdict', 'text') }} as assay_shown, assay_total, abs(assay_surplus) as assay_copies
  {%- for value in values %},
  {{ assay._shown_or_masked('assay_value_' ~ loop.index, value['kind'], value['mask']) }} as assay_a_{{ loop.index }}
  {%- if loop.index > key_count %},
  {{ assay._shown_or_masked('assay_value_' ~ loop.index ~ '_other', value['kind'], value['mask']) }} as assay_b_{{ loop.index }},
  assay_differs_{{ loop.index }}, assay_total_{{ loop.index }}
  {%- endif %}
  {%- endfor %}
from assay_ranked
where assay_rank <= {{ limit }}
order by assay_rank
{% endmacro %}


{# The CTEs up to `assay_unmatched`: each row that one side holds more often, and by how many. #}
{% macro _unmatched_by_grouping(sources, parts, key_count) -%}
  {%- set every = parts | map(attribute='name') | join(', ') -%}
assay_rows as (
  {{ assay._side_values(sources, parts, 0) }}
  union all
  {{ assay._side_values(sources, parts, 1) }}
),

assay_unmatched as (
  select {{ every }}, sum(assay_sign) as assay_surplus from assay_rows group by {{ every }} having sum(assay_sign) <> 0
)
{%- endmacro %}


{# The same in half the time, for keys that are unique. It needs a join that can hash `is not distinct from`. #}
{% macro _unmatched_by_join(sources, parts, key_count) -%}
assay_joined as materialized (
  select a, b
  from ({{ assay._side_values(sources, parts, 0) }}) as a
  full join ({{ assay._side_values(sources, parts, 1) }}) as b on true
    {%- for part in parts if part['column'] <= key_count %} and a.{{ part['name'] }} is not distinct from b.{{ part['name'] }}{% endfor %}
  where a.assay_sign is null or b.assay_sign is null
    {%- for part in parts if part['column'] > key_count %} or a.{{ part['name'] }} is distinct from b.{{ part['name'] }}{% endfor %}
),

assay_unmatched as (
  select *, assay_sign as assay_surplus
  from (select unnest(a) from assay_joined union all select unnest(b) from assay_joined)
  where assay_sign is not null
)
{%- endmacro %}


{% macro _side_values(sources, parts, side) -%}
  select {% for part in parts %}{{ part['values'][side] }} as {{ part['name'] }}, {% endfor %}{{ 1 - 2 * side }} as assay_sign
  from {{ sources[side] }}
{%- endmacro %}
