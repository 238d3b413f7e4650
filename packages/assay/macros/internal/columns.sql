{#
  A relation's columns, each a mapping of `name`, `quoted`, `data_type` and `kind`.
  None where the catalogue cannot say: while parsing, and for a CTE or an ephemeral model.
#}
{% macro _columns_of(usage, relation) %}
  {% if not execute or relation is string or relation.is_cte %}
    {% do return(none) %}
  {% endif %}
  {% set columns = [] %}
  {% for name, data_type in adapter.dispatch('column_types', 'assay')(relation) %}
    {% do columns.append({'name': name, 'quoted': assay._quote(name), 'data_type': data_type, 'kind': assay._kind_of(data_type)}) %}
  {% endfor %}
  {% if not columns and flags.WHICH in ['compile', 'generate'] %}
    {% do return(none) %} {# A project must compile before it is first built. #}
  {% elif not columns %}
    {% do exceptions.raise_compiler_error('assay.' ~ usage['name'] ~ ': ' ~ relation ~ ' does not exist. Build it first.') %}
  {% endif %}
  {% do return(columns) %}
{% endmacro %}

{% macro default__column_types(relation) %}
  {% set pairs = [] %}
  {% for column in adapter.get_columns_in_relation(relation) %}
    {% do pairs.append([column.name, column.data_type]) %}
  {% endfor %}
  {% do return(pairs) %}
{% endmacro %}

{# dbt reads information_schema, which leaves materialized views out. #}
{% macro postgres__column_types(relation) %}
  {% do return(assay.default__column_types(relation) or assay._postgres_column_types(relation.include(database=false))) %}
{% endmacro %}

{% macro _postgres_column_types(name) %}
  {% set sql %}
    select attname, format_type(atttypid, atttypmod) from pg_catalog.pg_attribute
    where attrelid = to_regclass({{ assay._text(name) }}) and attnum > 0 and not attisdropped
    order by attnum
  {% endset %}
  {% do return(assay._text_rows(sql)) %}
{% endmacro %}


{# The column that a user's name stands for. The warehouse's own case rule comes first, then any case. #}
{% macro _find_column(usage, argument, columns, written) %}
  {% set stored = assay._stored_name(written) %}
  {% set found = columns | selectattr('name', 'equalto', stored) | list %}
  {% if not found %}
    {% for column in columns if column['name'] | lower == stored | lower %}
      {% do found.append(column) %}
    {% endfor %}
  {% endif %}
  {% if found | length != 1 %}
    {% set names = columns | map(attribute='name') | join(', ') %}
    {% do assay._refuse(usage, '`' ~ argument ~ '` names `' ~ written ~ '`, which is not one of the columns: ' ~ names ~ '.') %}
  {% endif %}
  {% do return(found[0]) %}
{% endmacro %}


{#
  One of integer, decimal, float, boolean, text, date, time, timestamp, timestamptz, interval, uuid, binary,
  json, array, struct, map and other. Names are matched whole, so `interval` and `point` are not integers.
#}
{% macro _kind_of(data_type) %}
  {% set spelt = data_type | lower | trim %}
  {% set name = modules.re.sub('\\s+', ' ', modules.re.sub('(?s)[(<].*[)>]', ' ', spelt)) | trim %}
  {% if spelt.endswith(']') %}
    {% do return('array') %}
  {% elif name == 'timestamp' and target.type in ['bigquery', 'spark', 'databricks'] %}
    {% do return('timestamptz') %}
  {% elif name.startswith('interval') %}
    {% do return('interval') %}
  {% endif %}
  {% set kinds = {
    'integer': 'tinyint,smallint,int,integer,bigint,hugeint,utinyint,usmallint,uinteger,ubigint,uhugeint,int2,int4,int8,int64,long,short,byte',
    'decimal': 'numeric,decimal,number,bignumeric,bigdecimal',
    'float': 'real,float,float4,float8,float64,double,double precision',
    'boolean': 'boolean,bool',
    'text': 'text,string,varchar,char,character,character varying,bpchar,name,citext,enum',
    'date': 'date',
    'time': 'time,time without time zone',
    'timestamp': 'timestamp,timestamp without time zone,timestamp_ntz,datetime,timestamp_s,timestamp_ms,timestamp_ns',
    'timestamptz': 'timestamptz,timestamp with time zone,timestamp_tz,timestamp_ltz',
    'uuid': 'uuid',
    'binary': 'bytea,blob,bytes,binary,varbinary',
    'json': 'json,jsonb,variant,object',
    'array': 'array',
    'struct': 'struct,record',
    'map': 'map',
  } %}
  {% for kind, names in kinds.items() if name in names.split(',') %}
    {% do return(kind) %}
  {% endfor %}
  {% do return('other') %}
{% endmacro %}


{# Whether the values of two columns can be told apart in the type that both fit. #}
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
