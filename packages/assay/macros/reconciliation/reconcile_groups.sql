{#
  One SELECT of the groups whose measure differs between `relation` and `source_model`.
  `aggregation` is `sum` or `count_distinct`. With `missing_hint`, a last column shows it for groups that `relation` lacks.
#}
{% macro _reconcile_groups(
  usage, relation, column_name, aggregation, source_model=none, source_metric=none, source_field=none, comparison_field=none,
  percent_mismatch_threshold=0, absolute_threshold=0, source_where=none, source_aggregation='sum', allow_empty=false,
  missing_as_zero=false, missing_hint=none
) %}
  {% do assay._check_call(usage, varargs, kwargs) %}
  {% set source_keys = assay._column_list(usage, 'source_field', source_field) %}
  {% set model_keys = assay._column_list(usage, 'comparison_field', comparison_field) %}
  {% if source_keys | length != model_keys | length %}
    {% do assay._refuse(usage, '`source_field` and `comparison_field` must have the same number of entries. Omit both to compare grand totals.') %}
  {% elif source_aggregation not in ['sum', 'count_distinct'] %}
    {% do assay._refuse(usage, '`source_aggregation` must be sum or count_distinct, not `' ~ source_aggregation ~ '`.') %}
  {% endif %}
  {% set sides = [
    {
      'relation': assay._relation_argument(usage, 'source_model', source_model), 'keys': source_keys,
      'measures': [[source_aggregation, assay._sql_argument(usage, 'source_metric', source_metric)]],
      'condition': assay._row_filter(usage, 'source_where', source_where),
    },
    {
      'relation': relation, 'keys': model_keys, 'condition': none,
      'measures': [[aggregation, assay._sql_argument(usage, 'column_name', column_name)]],
    },
  ] %}
  {% set absent_is_zero = assay._boolean(usage, 'missing_as_zero', missing_as_zero) %}
  {% set verdict = assay._group_verdict(
    assay._number(usage, 'percent_mismatch_threshold', percent_mismatch_threshold),
    assay._number(usage, 'absolute_threshold', absolute_threshold),
    assay._boolean(usage, 'allow_empty', allow_empty),
    absent_is_zero
  ) %}
  {% set double = assay._measure_float_type() %}
  {% set sql -%}
{{ assay._measured_groups(sides, absent_is_zero, assay._groups_in_window(relation, model_keys)) }},

assay_verdicts as (
  select *, {{ verdict }} as reason
  from assay_groups
)

select
  {%- for name in assay._key_names(model_keys) %}
  assay_key_{{ loop.index }} as {{ name }},
  {%- endfor %}
  measure_src,
  measure_comparison,
  measure_comparison - measure_src as difference,
  100 * cast(measure_comparison - measure_src as {{ double }}) / nullif(abs(cast(measure_src as {{ double }})), 0) as percent_difference,
  reason
  {%- if missing_hint %},
  case when in_src and not in_comparison then {{ assay._text(missing_hint) }} end as hint
  {%- endif %}
from assay_verdicts
where reason is not null
  {%- endset %}
  {% do return(sql) %}
{% endmacro %}


{#
  The CTEs up to `assay_groups`, which has both sides' measures for each group. `sides` are the source and the model,
  each with its `relation`, `keys`, `condition` and `measures`: pairs of an aggregation and an expression.
  The source's groups must pass `window`. It is tested after the union, where a key has the type of both sides.
#}
{% macro _measured_groups(sides, absent_is_zero, window=none) -%}
  {%- set positions = range(1, sides[0]['keys'] | length + 1) | list -%}
  {%- set suffixes = assay._measure_suffixes(sides[0]['measures']) -%}
with assay_sides as (
  {{ assay._totals_by_group('src', sides[0]) }}
  union all
  {{ assay._totals_by_group('comparison', sides[1]) }}
  union all
  {#- This row leaves something to report when both sides are empty, without a second scan. #}
  select {{ 'null, ' * (positions | length + 3 * suffixes | length) }}0, 0
),

assay_groups as (
  select
    {%- for position in positions %}
    assay_key_{{ position }},
    {%- endfor %}
    {%- for side in ['src', 'comparison'] %}
    {%- for suffix in suffixes %}
    {% if absent_is_zero %}case when max(assay_in_{{ side }}) = 0 then 0 else sum(assay_{{ side }}{{ suffix }}) end
    {%- else %}sum(assay_{{ side }}{{ suffix }}){% endif %} as measure_{{ side }}{{ suffix }},
    {%- endfor %}
    max(assay_in_{{ side }}) = 1 as in_{{ side }},
    {%- endfor %}
    {%- for suffix in suffixes %}
    sum(assay_float_size{{ suffix }}) as float_size{{ suffix }},
    {%- endfor %}
    count(*) over () as group_count
  from assay_sides
  {%- if window %}
  where assay_in_src = 0 or {{ window }}
  {%- endif %}
  {% if positions %}group by {{ positions | join(', ') }}{% endif %}
)
{%- endmacro %}


{% macro _measure_suffixes(measures) %}
  {% set suffixes = [] %}
  {% for _ in measures %}
    {% do suffixes.append('' if loop.first else '_' ~ loop.index) %}
  {% endfor %}
  {% do return(suffixes) %}
{% endmacro %}


{# Each side's measure has a column of its own: DuckDB and Spark round decimals of two scales that meet in a union. #}
{% macro _totals_by_group(name, side) %}
  {% set double, keys = assay._measure_float_type(), side['keys'] %}
  {% set sql -%}
  select
    {%- for key in keys %}
    {{ key }} as assay_key_{{ loop.index }},
    {%- endfor %}
    {%- for suffix in assay._measure_suffixes(side['measures']) %}
    {%- set aggregation, measure = side['measures'][loop.index0] %}
    {%- set total = adapter.dispatch('wide_sum', 'assay')(measure) if aggregation == 'sum' else 'count(distinct ' ~ measure ~ ')' %}
    {{ total if name == 'src' else 'null' }} as assay_src{{ suffix }},
    {{ 'null' if name == 'src' else total }} as assay_comparison{{ suffix }},
    {% if aggregation == 'sum' -%}
    case when {{ adapter.dispatch('is_float', 'assay')('max(' ~ measure ~ ')') }} then sum(abs(cast({{ measure }} as {{ double }}))) end
    {%- else %}cast(null as {{ double }}){% endif %} as assay_float_size{{ suffix }},
    {%- endfor %}
    {{ 1 if name == 'src' else 0 }} as assay_in_src,
    {{ 0 if name == 'src' else 1 }} as assay_in_comparison
  from {{ side['relation'] }}
  {%- if side['condition'] %}
  where {{ side['condition'] }}
  {%- endif %}
  {% if keys %}group by {{ range(1, keys | length + 1) | join(', ') }}{% else %}having count(*) > 0{% endif %}
  {%- endset %}
  {% do return(sql) %}
{% endmacro %}


{# Why a row of `assay_groups` fails, or NULL. #}
{% macro _group_verdict(percent, absolute, allow_empty, missing_as_zero, suffix='') %}
  {% set src, comparison, size = 'measure_src' ~ suffix, 'measure_comparison' ~ suffix, 'float_size' ~ suffix %}
  {% set double = assay._measure_float_type() %}
  {% set exact = adapter.dispatch('exact_number', 'assay') %}
  {% set gap = 'abs(' ~ comparison ~ ' - ' ~ src ~ ')' %}
  {% set allowances = [exact(absolute)] if absolute | float else [] %}
  {% if percent | float %}
    {% do allowances.append('abs(' ~ src ~ ') * (' ~ exact(percent) ~ ' * ' ~ exact('0.01') ~ ')') %}
  {% endif %}
  {% set sql -%}
  case
    when not in_src and not in_comparison then {{ 'null' if allow_empty else "case when group_count = 1 then 'nothing_compared' end" }}
    {%- if not missing_as_zero %}
    when not in_comparison then 'missing_in_model'
    when not in_src then 'missing_in_source'
    {%- endif %}
    {%- for value in [src, comparison, size] %}
    when not (abs(cast({{ value }} as {{ double }})) < cast('inf' as {{ double }})) then 'not_finite'
    {%- endfor %}
    when {{ src }} is null and {{ comparison }} is null then null
    when {{ src }} is null or {{ comparison }} is null then 'null_measure'
    when {{ adapter.dispatch('same_number', 'assay')(comparison, src) }} then null
    when {{ gap }} <= {{ size }} * 1e-12 then null
    {%- for allowance in allowances %}
    when {{ gap }} - {{ allowance }} <= coalesce({{ size }} * 1e-12, 0) then null
    {%- endfor %}
    else 'mismatch'
  end
  {%- endset %}
  {% do return(sql) %}
{% endmacro %}


{# A plain column keeps its name. An expression, or a name that is taken, becomes group_1, group_2 and so on. #}
{% macro _key_names(keys) %}
  {% set taken = ['measure_src', 'measure_comparison', 'difference', 'percent_difference', 'reason', 'hint'] %}
  {% set names = [] %}
  {% for key in keys %}
    {% set name = assay._stored_name(key) %}
    {% set is_free = modules.re.match('(?i)^[a-z_][a-z0-9_]*$', name) and not modules.re.match('(?i)^group_[0-9]+$', name) and name | lower not in taken %}
    {% do taken.append(name | lower) %}
    {% do names.append(assay._quote(name) if is_free else 'group_' ~ loop.index) %}
  {% endfor %}
  {% do return(names) %}
{% endmacro %}
