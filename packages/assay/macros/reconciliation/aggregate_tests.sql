{# The options are those of `_reconcile_groups`, which checks them. #}

{% test count_aggregate_matches_source(model, column_name=none) %}
  {{ assay._aggregate_test('count_aggregate_matches_source', 'count_distinct', model, column_name, kwargs) }}
{% endtest %}

{% test count_distinct_matches_source(model, column_name=none) %}
  {{ assay._aggregate_test('count_distinct_matches_source', 'count_distinct', model, column_name, kwargs) }}
{% endtest %}

{% test sum_aggregate_matches_source(model, column_name=none) %}
  {{ assay._aggregate_test('sum_aggregate_matches_source', 'sum', model, column_name, kwargs) }}
{% endtest %}

{% test sum_matches_source(model, column_name=none) %}
  {{ assay._aggregate_test('sum_matches_source', 'sum', model, column_name, kwargs) }}
{% endtest %}


{% macro _aggregate_test(name, aggregation, relation, column_name, options) %}
  {% set usage = {
    'name': name,
    'example': 'under a column, assay.' ~ name
      ~ ": {arguments: {source_model: ref('daily'), source_metric: total, source_field: day, comparison_field: sold_on}}",
  } %}
  {# dbt applies the `where` config by handing over a subquery in place of the relation. #}
  {% set is_filtered = relation is string and relation.startswith('(') %}
  {% set hint = 'The `where` config does not rule out this group by its comparison field. To leave it out, use `source_where`.' if is_filtered else none %}
  {% do return(assay._reconcile_groups(usage, relation, column_name, aggregation, missing_hint=hint, **options)) %}
{% endmacro %}
