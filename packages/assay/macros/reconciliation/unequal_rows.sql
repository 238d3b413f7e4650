{# One SELECT of the rows that the two relations hold a different number of times. `pairs` lists a column of each. #}
{% macro _unequal_rows(relations, pairs) %}
  {% set values = [[], []] %}
  {% for pair in pairs %}
    {% for side in [0, 1] %}
      {% do values[side].append(adapter.dispatch('groupable', 'assay')(pair[side]['quoted'], pair[side]['kind'] or pair[1 - side]['kind'])) %}
    {% endfor %}
  {% endfor %}
  {% for pair in pairs %}
    {% for forms in assay._further_forms(pair) %}
      {% do values[0].append(forms[0]) %}
      {% do values[1].append(forms[1]) %}
    {% endfor %}
  {% endfor %}
  {% set sql -%}
with assay_rows as (
  {%- for side in [0, 1] %}
  select
    {%- for value in values[side] %}
    {{ value }} as assay_value_{{ loop.index }},
    {%- endfor %}
    {{ 1 - side }} as assay_in_model
  from {{ relations[side] }}
  {%- if loop.first %}
  union all
  {%- endif %}
  {%- endfor %}
)

select
  {%- for pair in pairs %}
  assay_value_{{ loop.index }} as {{ assay._quote(pair[0]['name']) }},
  {%- endfor %}
  {{ assay._counts_by_side() }}
from assay_rows
group by {% for _ in values[0] %}assay_value_{{ loop.index }}{{ '' if loop.last else ', ' }}{% endfor %}
having 2 * sum(assay_in_model) <> count(*)
  {%- endset %}
  {% do return(sql) %}
{% endmacro %}


{% macro _counts_by_side() %}
  {% do return('sum(assay_in_model) as rows_in_model, sum(1 - assay_in_model) as rows_in_compare_model') %}
{% endmacro %}


{#
  Two types that meet in a union become one, which may round or trim away a difference.
  These are further pairs of SQL, for each side, that keep it.
#}
{% macro _further_forms(pair) %}
  {% if pair[0]['data_type'] and pair[0]['data_type'] == pair[1]['data_type'] %}
    {% do return([]) %}
  {% endif %}
  {% set kinds = pair | map(attribute='kind') | list %}
  {% set meets_a_float = 'float' in kinds and ('integer' in kinds or 'decimal' in kinds) %}
  {% set left, right = pair[0]['quoted'], pair[1]['quoted'] %}
  {# Each macro is called by name: while dbt parses a test, it offers only those that it sees called. #}
  {% set forms = [[assay._unrounded(left), assay._unrounded(right)]] if target.type in ['duckdb', 'spark', 'databricks'] else [] %}
  {% if meets_a_float and target.type == 'postgres' %}
    {% do forms.append([assay._printed_number(left), assay._printed_number(right)]) %}
  {% elif meets_a_float and target.type == 'bigquery' %}
    {% do forms.append([assay._digits(left), assay._digits(right)]) %}
  {% elif meets_a_float and target.type == 'snowflake' %}
    {% do forms.append([assay._long_integer(left), assay._long_integer(right)]) %}
  {% elif 'TIMESTAMP_NS' in pair | map(attribute='data_type') and 'text' not in kinds %}
    {% do forms.append(['nanosecond(' ~ left ~ ') % 1000', 'nanosecond(' ~ right ~ ') % 1000']) %}
  {% elif target.type in ['spark', 'databricks'] and kinds[0] == kinds[1] and kinds[0] in ['array', 'struct', 'map'] and not assay._are_alike(pair) %}
    {% do forms.append(['to_json(' ~ left ~ ')', 'to_json(' ~ right ~ ')']) %}
  {% elif target.type == 'postgres' and kinds == ['text', 'text'] %}
    {% do forms.append(['cast(' ~ left ~ ' as text)', 'cast(' ~ right ~ ' as text)']) %}
  {% endif %}
  {% do return(forms) %}
{% endmacro %}

{% macro _printed_number(value) %}
  {% do return('cast(cast(' ~ value ~ ' as text) as numeric)') %}
{% endmacro %}

{# From 2^53 on, a float cannot tell neighbours apart. #}
{% macro _long_integer(value) %}
  {% set size = 'abs(cast(' ~ value ~ ' as ' ~ assay._measure_float_type() ~ '))' %}
  {% do return('case when ' ~ size ~ ' between 9e15 and 9.2e18 then cast(' ~ value ~ ' as bigint) end') %}
{% endmacro %}

{# DuckDB and Spark round wide decimals of two scales. DuckDB can also show what an array or a struct held, without its type. #}
{% macro _unrounded(value) %}
  {% set nested = " when regexp_matches(typeof(" ~ value ~ "), '^(STRUCT|MAP)|]$') then cast(to_json(" ~ value ~ ') as text)' %}
  {% do return(
    'case when regexp_extract(lower(typeof(' ~ value ~ ")), '^(decimal|double|float|[a-z]*int|u?integer)([(].*[)])?$', 1) <> ''"
    ~ ' then ' ~ assay._digits(value) ~ (nested if target.type == 'duckdb' else '') ~ ' end'
  ) %}
{% endmacro %}

{# Those of a number as it prints, without the zeros at either end, which its type decides. #}
{% macro _digits(value) %}
  {% do return('regexp_extract(replace(cast(' ~ value ~ " as string), '.', ''), '^-?0*([0-9]*[1-9])', 1)") %}
{% endmacro %}


{% macro default__groupable(value, kind) %}
  {% do return(value) %}
{% endmacro %}

{% macro postgres__groupable(value, kind) %}
  {% do return('to_jsonb(' ~ value ~ ')' if kind == 'json' else value) %}
{% endmacro %}

{% macro bigquery__groupable(value, kind) %}
  {% do return('to_json_string(' ~ value ~ ')' if kind in ['json', 'array', 'struct', 'other'] else value) %}
{% endmacro %}

{% macro spark__groupable(value, kind) %}
  {% do return('array_sort(map_entries(' ~ value ~ '))' if kind == 'map' else value) %}
{% endmacro %}


{# As `_unequal_rows`, where no catalogue lists the columns. They are still matched by name, never by position. #}
{% macro default__unequal_whole_rows(relations, excluded) %}
  {% set is_bigquery = target.type == 'bigquery' %}
select * {{ 'except' if is_bigquery else 'exclude' }} ({{ (excluded + ['assay_in_model']) | join(', ') }}), {{ assay._counts_by_side() }}
from (
  select *, 1 as assay_in_model from {{ relations[0] }}
  {{ 'full outer ' if is_bigquery else '' }}union all by name
  select *, 0 as assay_in_model from {{ relations[1] }}
) as assay_rows
group by all
having 2 * sum(assay_in_model) <> count(*)
{% endmacro %}

{% macro duckdb__unequal_whole_rows(relations, excluded) %}
  {% set names = [] %}
  {% for written in excluded %}
    {% do names.append(assay._text(assay._stored_name(written) | lower)) %}
  {% endfor %}
  {% set kept = 'columns(lambda name: not list_contains([' ~ names | join(', ') ~ '], lower(name)))' %}
select columns(lambda name: not starts_with(name, 'assay_unrounded_'))
from (
  select * exclude (assay_in_model), {{ assay._counts_by_side() }}
  from (
    {%- for relation in relations %}
    select *, {{ assay._unrounded('columns(*)') }} as "assay_unrounded_\0", {{ 1 if loop.first else 0 }} as assay_in_model
    from (select {{ kept }} from {{ relation }})
    {{ 'union all by name' if loop.first else '' }}
    {%- endfor %}
  )
  group by all
  having 2 * sum(assay_in_model) <> count(*)
)
{% endmacro %}

{% macro postgres__unequal_whole_rows(relations, excluded) %}
  {% set parts = ['to_jsonb(assay_row.*)'] %}
  {% for written in excluded %}
    {% do parts.append(assay._text(assay._stored_name(written))) %}
  {% endfor %}
  {% do return(assay._unequal_json_rows(relations, parts | join(' - '))) %}
{% endmacro %}

{# Spark's JSON cuts times to milliseconds unless it is told otherwise. #}
{% macro spark__unequal_whole_rows(relations, excluded) %}
  {% set kept = '* except (' ~ excluded | join(', ') ~ ')' if excluded else '*' %}
  {% set formats = "map('timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSSXXX', 'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS')" %}
  {% do return(assay._unequal_json_rows(relations, 'to_json(struct(' ~ kept ~ '), ' ~ formats ~ ')')) %}
{% endmacro %}

{% macro _unequal_json_rows(relations, json) %}
select row_values, {{ assay._counts_by_side() }}
from (
  select {{ json }} as row_values, 1 as assay_in_model from (select * from {{ relations[0] }}) as assay_row
  union all
  select {{ json }} as row_values, 0 as assay_in_model from (select * from {{ relations[1] }}) as assay_row
) as assay_rows
group by row_values
having 2 * sum(assay_in_model) <> count(*)
{% endmacro %}
