{#
  The arguments that the log macros share, checked: `relation`, `ids`, `time`, `event`, `columns` (those to keep)
  and `catalogue`. `columns` is none when nothing lists them, and a column of a CTE has the kind `unknown`.
#}
{% macro _log(usage, relation, id, updated_at, event_id=none, columns=none) %}
  {% do assay._required(usage, 'table', relation) %}
  {% set id_names = assay._required(usage, 'id', assay._column_list(usage, 'id', id)) %}
  {% set listed = assay._column_list(usage, 'columns', columns) %}
  {% set catalogue = assay._columns_of(usage, relation) %}
  {% if execute and target.type == 'postgres' and not listed and (relation is string or relation.is_cte) %}
    {% do assay._refuse(usage, 'on Postgres, a CTE or an ephemeral model needs `columns`, the list of its columns. So does a dbt unit test, whose inputs are CTEs.') %}
  {% endif %}
  {% do return({
    'relation': relation,
    'catalogue': catalogue,
    'columns': assay._log_columns(usage, 'columns', catalogue, listed) if listed else catalogue,
    'ids': assay._log_columns(usage, 'id', catalogue, id_names),
    'time': assay._log_column(usage, 'updated_at', catalogue, updated_at),
    'event': none if event_id is none else assay._log_column(usage, 'event_id', catalogue, event_id),
  }) %}
{% endmacro %}


{% macro _log_column(usage, argument, catalogue, written) %}
  {% set names = assay._column_list(usage, argument, assay._required(usage, argument, written)) %}
  {% if names | length != 1 %}
    {% do assay._refuse(usage, '`' ~ argument ~ '` must be one column.') %}
  {% elif catalogue %}
    {% do return(assay._find_column(usage, argument, catalogue, names[0])) %}
  {% endif %}
  {% set name = assay._stored_name(names[0]) %}
  {% do return({'name': name, 'quoted': assay._quote(name), 'data_type': '', 'kind': 'unknown'}) %}
{% endmacro %}


{% macro _log_columns(usage, argument, catalogue, names) %}
  {% set found = [] %}
  {% for name in names %}
    {% do found.append(assay._log_column(usage, argument, catalogue, name)) %}
  {% endfor %}
  {% do return(assay._columns_without(found, [])) %}
{% endmacro %}


{# Each column once, less the unwanted ones. None in either list is passed over. #}
{% macro _columns_without(columns, unwanted) %}
  {% set heeds_case = target.type in ['postgres', 'snowflake'] %}
  {% set seen = [] %}
  {% set kept = [] %}
  {% for column in unwanted + columns %}
    {% if column %}
      {% set name = column['name'] if heeds_case else column['name'] | lower %}
      {% if loop.index > unwanted | length and name not in seen %}
        {% do kept.append(column) %}
      {% endif %}
      {% do seen.append(name) %}
    {% endif %}
  {% endfor %}
  {% do return(kept) %}
{% endmacro %}


{% macro _quoted_names(columns) %}
  {% do return(columns | map(attribute='quoted') | list) %}
{% endmacro %}


{% macro _all_but(names) %}
  {% do return('* ' ~ ('exclude' if target.type in ['duckdb', 'snowflake'] else 'except') ~ ' (' ~ names | join(', ') ~ ')') %}
{% endmacro %}


{# A condition of the user's as true or false, never NULL. It may end in a line comment. #}
{% macro _holds(usage, argument, condition) %}
  {% if condition is not string or not condition | trim %}
    {% do assay._refuse(usage, '`' ~ argument ~ '` must be a SQL condition.') %}
  {% endif %}
  {% do return('coalesce((' ~ condition ~ '\n), false)') %}
{% endmacro %}


{# A column that a macro adds. It must differ from those in `taken`. #}
{% macro _new_column(usage, argument, written, taken) %}
  {% set column = assay._log_column(usage, argument, none, written) %}
  {% if column['name'] | lower in taken | map(attribute='name') | map('lower') | list %}
    {% do assay._refuse(usage, 'there is already a column `' ~ written ~ '`. Leave it out, or give `' ~ argument ~ '` another name.') %}
  {% endif %}
  {% do return(column) %}
{% endmacro %}


{# For a query whose columns are not known: the warehouse reports an ambiguous name if it has one of the new ones. #}
{% macro _lacking(query, new_columns) -%}
  {%- set names = assay._quoted_names(new_columns) -%}
  select _assay_input.* from ({{ query }}) as _assay_input
  cross join (select 1 as {{ names | join(', 1 as ') }}) as _assay_new_columns
  where {{ names | join(' is not null and ') }} is not null
{%- endmacro %}
