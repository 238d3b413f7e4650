{# Two types that meet in one query become one, which may cast away a difference. These macros keep it. #}

{# Columns that are not alike differ, whatever they hold. #}
{% macro _are_alike(pair) %}
  {% do return(assay._type_family(pair[0]) == assay._type_family(pair[1])) %}
{% endmacro %}


{# Nothing can check each value inside an array, a struct or a map, so there only widths that lose nothing may differ. #}
{% macro _type_family(column) %}
  {% set kind = column['kind'] %}
  {% if kind not in ['array', 'struct', 'map', 'other'] %}
    {% do return({'integer': 'decimal', 'float': 'decimal', 'date': 'timestamp', 'timestamptz': 'timestamp'}.get(kind, kind)) %}
  {% endif %}
  {% set family = namespace(text=column['data_type'] | lower) %}
  {% set ending = '(?=[\\[,)>]|$)' %} {# A field's name is followed by its type instead. #}
  {% for pattern, replacement in [
    ['\\b(tinyint|smallint|int|bigint|hugeint)' ~ ending, 'integer'],
    ['\\b(varchar|character varying|string)([(][0-9]+[)])?' ~ ending, 'text'],
    ['\\b(decimal|numeric|number)[(][0-9]+, *', 'decimal('],
    ['^("[^"]+"|\\w+)[.]', ''],
  ] %} {# The last is the schema of a Postgres type, of which each target may have a copy. #}
    {% set family.text = modules.re.sub(pattern, replacement, family.text) %}
  {% endfor %}
  {% do return(family.text) %}
{% endmacro %}


{#
  For a pair of columns: SQL for each side that can be grouped and put in one union, the `kind` of the result, and
  `further` pairs of SQL that must be equal too.
#}
{% macro _united(pair) %}
  {% set kinds = pair | map(attribute='kind') | list %}
  {% set is_text = not assay._are_alike(pair) or assay._needs_text(pair[0]) %}
  {% set convert = adapter.dispatch('value_as_text', 'assay') if is_text else assay._exact_value %}
  {% set values = [] %}
  {% for column in pair %}
    {# DuckDB before 2.0 has no cast between a zoned time and its other precisions. #}
    {% set is_odd = 'timestamptz' in kinds and column['data_type'] in ['TIMESTAMP_S', 'TIMESTAMP_MS', 'TIMESTAMP_NS'] %}
    {% do values.append(convert('cast(' ~ column['quoted'] ~ ' as timestamp)' if is_odd else column['quoted'], column['kind'])) %}
  {% endfor %}
  {% set widest = ['timestamptz', 'timestamp', 'float'] | select('in', kinds) | list + kinds %}
  {% do return({
    'name': pair[0]['name'], 'values': values, 'kind': 'text' if is_text else widest[0], 'pair': pair, 'is_text': is_text,
    'further': [] if is_text or kinds[0] == 'text' else assay._further_forms(pair) + assay._finest_forms(pair),
  }) %}
{% endmacro %}


{# A collation may ignore case or accents. #}
{% macro _exact_value(value, kind) %}
  {% if kind == 'text' and target.type in ['duckdb', 'postgres'] %}
    {% do return('(cast(' ~ value ~ ' as text) collate "C")') %}
  {% endif %}
  {% do return(adapter.dispatch('groupable', 'assay')(value, kind)) %}
{% endmacro %}


{# Whether the warehouse may be unable to group the column. #}
{% macro _needs_text(column) %}
  {% if target.type == 'postgres' and column['kind'] == 'array' %}
    {% do return(assay._kind_of(column['data_type'].rstrip('[]')) in ['json', 'other']) %}
  {% endif %}
  {% set kinds = {
    'duckdb': [], 'bigquery': ['other', 'json', 'array', 'struct'], 'spark': ['other', 'json'], 'databricks': ['other', 'json'],
  } %}
  {% do return(column['kind'] in kinds.get(target.type, ['other'])) %}
{% endmacro %}


{# What `_further_forms` leaves: digits beyond a float's, and nanoseconds. Postgres loses neither. #}
{% macro _finest_forms(pair) %}
  {% set types, kinds = pair | map(attribute='data_type') | list, pair | map(attribute='kind') | list %}
  {% set form = none %}
  {% if types[0] != types[1] and kinds[0] in ['integer', 'decimal', 'float'] and target.type not in ['postgres', 'snowflake'] %}
    {% set form = ["regexp_extract(replace(cast(", " as string), '.', ''), '^-?0*([0-9]*[1-9])', 1)"] %}
  {% elif types[0] != types[1] and 'TIMESTAMP_NS' in types %}
    {% set form = ['nanosecond(', ') % 1000'] %}
  {% endif %}
  {% do return([[form | join(pair[0]['quoted']), form | join(pair[1]['quoted'])]] if form else []) %}
{% endmacro %}
