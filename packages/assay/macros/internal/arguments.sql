{# Checks of arguments. `usage` is a mapping of the public macro's `name` and an `example` call that works, or none under a command. #}

{% macro _refuse(usage, problem) %}
  {% do exceptions.raise_compiler_error(
    'assay.' ~ usage['name'] ~ ': ' ~ problem ~ ' For example: ' ~ usage['example'] if usage else problem
  ) %}
{% endmacro %}


{# Every public macro starts with this, passing its own varargs and kwargs. #}
{% macro _check_call(usage, extra, unknown, any_warehouse=false) %}
  {% if unknown %}
    {% do assay._refuse(usage, 'there is no argument `' ~ (unknown.keys() | list)[0] ~ '`.') %}
  {% elif extra %}
    {% do assay._refuse(usage, 'there are too many arguments.') %}
  {% elif execute and not any_warehouse and target.type not in ['duckdb', 'postgres', 'snowflake', 'bigquery', 'spark', 'databricks'] %}
    {% do exceptions.raise_compiler_error(
      'assay.' ~ usage['name'] ~ ' does not support ' ~ target.type ~ '. It runs on DuckDB, Postgres, Snowflake, BigQuery and Spark.'
    ) %}
  {% endif %}
{% endmacro %}


{% macro _required(usage, name, value) %}
  {% if value is undefined or value is none or (value is string and not value | trim) or value == [] %}
    {% do assay._refuse(usage, '`' ~ name ~ '` is required.') %}
  {% endif %}
  {% do return(value) %}
{% endmacro %}


{# The value of an argument that has two spellings, or none. #}
{% macro _either(usage, name, value, other_name, other_value) %}
  {% if value is not none and other_value is not none and value | string != other_value | string %}
    {% do assay._refuse(usage, '`' ~ name ~ '` and `' ~ other_name ~ '` are two names for one argument, but have different values.') %}
  {% endif %}
  {% do return(other_value if value is none else value) %}
{% endmacro %}


{% macro _boolean(usage, name, value) %}
  {% set word = value | string | lower %}
  {% if word not in ['true', 'false'] %}
    {% do assay._refuse(usage, '`' ~ name ~ '` must be true or false, not `' ~ value ~ '`.') %}
  {% endif %}
  {% do return(word == 'true') %}
{% endmacro %}


{# A number that is not negative, as the text of a SQL literal. #}
{% macro _number(usage, name, value, whole=false) %}
  {% set text = value | string | trim %}
  {% if not modules.re.match('^[0-9]+$' if whole else '^([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$', text) %}
    {% do assay._refuse(usage, '`' ~ name ~ '` must be a ' ~ ('whole ' if whole else '') ~ 'number, 0 or more, not `' ~ value ~ '`.') %}
  {% endif %}
  {% do return(text) %}
{% endmacro %}


{# A list of names or expressions. None gives an empty list. #}
{% macro _column_list(usage, name, value) %}
  {% if value is none or value == '' %}
    {% do return([]) %}
  {% elif value is undefined or value is mapping or value is not iterable %}
    {% do assay._refuse(usage, '`' ~ name ~ '` must be a list of columns, or text with commas between them.') %}
  {% endif %}
  {% set items = assay._split_at_commas(value) if value is string else value %}
  {% if items is none %}
    {% do assay._refuse(usage, '`' ~ name ~ '` has a bracket or quote that is not closed.') %}
  {% endif %}
  {% for item in items if item is not string or not item | trim %}
    {% do assay._refuse(usage, '`' ~ name ~ '` has an entry that is empty or is not text.') %}
  {% endfor %}
  {% do return(items | map('trim') | list) %}
{% endmacro %}


{# Commas inside brackets or quotes do not split. None if one is left open. #}
{% macro _split_at_commas(text) %}
  {% set state = namespace(parts=[], item='', depth=0, quote=none) %}
  {% for character in text %}
    {% if state.quote %}
      {% set state.quote = none if character == state.quote else state.quote %}
    {% elif character in ['"', "'", '`'] %}
      {% set state.quote = character %}
    {% else %}
      {% set state.depth = state.depth + (1 if character in '([{' else -1 if character in ')]}' else 0) %}
    {% endif %}
    {% if character == ',' and not state.quote and state.depth == 0 %}
      {% set state.parts = state.parts + [state.item] %}
      {% set state.item = '' %}
    {% else %}
      {% set state.item = state.item ~ character %}
    {% endif %}
  {% endfor %}
  {% do return(none if state.quote or state.depth != 0 else state.parts + [state.item]) %}
{% endmacro %}
