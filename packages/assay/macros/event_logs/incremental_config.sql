{# Sets the model's config while parsing, checks it before running, and says whether this run is incremental. #}
{% macro _prepare_history(usage, history) %}
  {% if model is not defined or not model or model['resource_type'] not in ['model', 'unit_test'] %}
    {% do return(false) %}
  {% endif %}
  {% set needed = assay._history_config(history) %}
  {% if not execute %}
    {% do config(needed) %}
    {% do config(assay._history_hooks(history) if 'unique_key' in needed else {}) %}
    {% do return(false) %}
  {% elif model['resource_type'] != 'model' or config.get('materialized') != 'incremental' %}
    {% do return(false) %}
  {% endif %}

  {% do assay._check_history_config(usage, history, needed) %}
  {% if flags.WHICH not in ['compile', 'generate'] and not (flags.FULL_REFRESH and should_full_refresh()) %}
    {% set stored = adapter.get_relation(this.database, this.schema, this.identifier) %}
    {% if stored and stored.is_table %}
      {% do assay._check_stored_columns(usage, history) %}
      {% do assay._check_log_reaches_back(history, 'unique_key' in needed) %}
    {% endif %}
  {% endif %}
  {% if 'unique_key' not in needed %}
    {% set reason = 'not every table on Spark can delete rows' if history['arrival'] else 'there is no `loaded_at`' %}
    {% do log('assay.log_to_scd rebuilds ' ~ this ~ ' in full: ' ~ reason ~ '.', info=true) %}
  {% endif %}
  {% do return('unique_key' in needed and is_incremental()) %}
{% endmacro %}


{% macro _history_config(history) %}
  {% set ids = assay._quoted_names(history['log']['ids']) %}
  {% if not history['arrival'] or target.type in ['spark', 'databricks'] %}
    {% do return({'full_refresh': true}) %}
  {% elif target.type == 'bigquery' %}
    {% do return({'incremental_strategy': 'merge', 'unique_key': ids + [history['added'][0]['quoted']]}) %}
  {% endif %}
  {% do return({'incremental_strategy': 'delete+insert', 'unique_key': ids}) %}
{% endmacro %}


{#
  dbt's strategies never match a NULL key, so those histories are deleted first and always recomputed.
  Nor can they delete a row that has no replacement, so it is replaced by one with no start, which is deleted after.
#}
{% macro _history_hooks(history) %}
  {% set opening = '{' ~ '{ assay._delete_on_incremental_run(' %}
  {% set closing = ') }' ~ '}' %}
  {% set hooks = {'pre_hook': opening ~ tojson(assay._lacks_id(history['log'])) ~ closing} %}
  {% if assay._withdraws_rows(history) %}
    {% do hooks.update({'post_hook': opening ~ tojson(history['added'][1]['quoted'] ~ ' is null') ~ closing}) %}
  {% endif %}
  {% do return(hooks) %}
{% endmacro %}


{% macro _delete_on_incremental_run(condition) %}
  {% do return('delete from ' ~ this ~ ' where ' ~ condition if is_incremental() else '') %}
{% endmacro %}


{% macro _check_history_config(usage, history, needed) %}
  {% set relation = history['log']['relation'] %}
  {% if relation is string or relation.is_cte %}
    {% do assay._refuse(usage, 'an incremental model needs `table` to be a table or a view, not a CTE or an ephemeral model.') %}
  {% endif %}
  {% for name, value in needed.items() if config.get(name) | string | lower != value | string | lower %}
    {% do assay._refuse(usage, 'the config `' ~ name ~ '` must be ' ~ value ~ '. Remove it from the model: the macro sets it.') %}
  {% endfor %}
  {% for name in ['incremental_predicates', 'predicates', 'merge_update_columns', 'merge_exclude_columns'] if config.get(name) %}
    {% do assay._refuse(usage, 'the config `' ~ name ~ '` would leave old versions behind. Remove it.') %}
  {% endfor %}
  {% if config.get('incremental_strategy') == 'microbatch' %}
    {% do assay._refuse(usage, 'a history cannot be built in slices of time, as microbatch does. Remove the config `incremental_strategy`.') %}
  {% endif %}
{% endmacro %}


{% macro _check_stored_columns(usage, history) %}
  {% set stored = assay._columns_of(usage, this) %}
  {% set carried = history['log']['ids'] + history['kept'] %}
  {% set changed = assay._columns_without(stored, carried + history['added']) + assay._columns_without(carried + history['added'], stored) %}
  {% for column in carried %}
    {% for old in stored if old['name'] == column['name'] and old['data_type'] != column['data_type'] %}
      {% if old['kind'] != 'text' or column['kind'] != 'text' %} {# dbt widens text by itself. #}
        {% do changed.append(column) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% if changed %}
    {% do exceptions.raise_compiler_error(
      'assay.log_to_scd: these columns differ from those stored in ' ~ this ~ ': ' ~ changed | map(attribute='name') | join(', ')
      ~ '. Run with --full-refresh. An incremental model must hold this macro\'s result unchanged.'
    ) %}
  {% endif %}
{% endmacro %}
