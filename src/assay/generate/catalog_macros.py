"""The Jinja that reads a schema's tables from the warehouse's catalog. It only reads.

`assay_tables` gives a row for each column: table, table comment, column, type, comment, is in the key.
Where each table costs a query, one that is not wanted gives a single row with no column.
"""

MACROS = r"""
{% macro assay_catalog(database, schema, wanted) %}
  {% set schemas = adapter.dispatch('assay_schemas')(database) %}
  {% set alike = [] %}
  {% for name in schemas if name | lower == schema | lower %}{% do alike.append(name) %}{% endfor %}
  {% set found = schema if schema in alike else alike | sort | first | default(none) %}
  {% set is_wanted = modules.re.compile(wanted, modules.re.IGNORECASE).match %}
  {% set rows = adapter.dispatch('assay_tables')(database, found, is_wanted) if found else [] %}
  {% do return({'schemas': schemas, 'schema': found, 'rows': rows}) %}
{% endmacro %}

{% macro assay_firsts(sql) %}{% do return(assay_texts(sql) | map('first') | list) %}{% endmacro %}

{% macro assay_name(name, mark='"') %}
  {% do return(mark ~ name | replace(mark, mark * 2) ~ mark) %}
{% endmacro %}

{% macro assay_text(text) %}{% do return(assay_name(text, "'")) %}{% endmacro %}


{% macro default__assay_schemas(database) %}
  {% do return(list_schemas(database).rows | map('first') | list) %}
{% endmacro %}

{% macro default__assay_tables(database, schema, is_wanted) %}
  {% set rows = [] %}
  {% for table in list_relations_without_caching(api.Relation.create(database, schema)) %}
    {% do rows.append([table[1], none, none, none, none, false]) %}
    {% set relation = api.Relation.create(database, schema, table[1]) %}
    {% for column in (adapter.get_columns_in_relation(relation) if is_wanted(table[1]) else []) %}
      {% do rows.append([table[1], none, column.name, column.data_type, none, false]) %}
    {% endfor %}
  {% endfor %}
  {% do return(rows) %}
{% endmacro %}


{% macro duckdb__assay_schemas(database) %}
  {% do return(assay_firsts('select schema_name from duckdb_schemas() where lower(database_name) = lower('
    ~ assay_text(database) ~ ')')) %}
{% endmacro %}

{% macro duckdb__assay_tables(database, schema, is_wanted) %}
  {% set sql %}
    select c.table_name, t.comment as about, c.column_name, c.data_type, c.comment,
      coalesce(list_contains(k.constraint_column_names, c.column_name), false) as is_key
    from duckdb_columns() as c
    join (
      select database_oid, table_oid, comment from duckdb_tables()
      union all select database_oid, view_oid, comment from duckdb_views()
    ) as t on t.database_oid = c.database_oid and t.table_oid = c.table_oid
    left join duckdb_constraints() as k
      on k.database_oid = c.database_oid and k.table_oid = c.table_oid and k.constraint_type = 'PRIMARY KEY'
    where lower(c.database_name) = lower({{ assay_text(database) }})
      and c.schema_name = {{ assay_text(schema) }}
    order by c.table_name, c.column_index
  {% endset %}
  {% do return(assay_texts(sql)) %}
{% endmacro %}


{% macro postgres__assay_schemas(database) %}
  {% if database | lower != target.database | lower %}
    {% do exceptions.raise_compiler_error('Postgres reads only the database of the target, ' ~ target.database
      ~ '. Leave out --database, or pass another --target.') %}
  {% endif %}
  {% do return(assay_firsts('select nspname from pg_catalog.pg_namespace')) %}
{% endmacro %}

{% macro postgres__assay_tables(database, schema, is_wanted) %}
  {% set sql %}
    select t.relname, obj_description(t.oid, 'pg_class') as about, a.attname,
      format_type(a.atttypid, a.atttypmod) as data_type, col_description(t.oid, a.attnum) as comment,
      coalesce(a.attnum = any(k.conkey), false) as is_key
    from pg_catalog.pg_class as t
    join pg_catalog.pg_namespace as n on n.oid = t.relnamespace
    join pg_catalog.pg_attribute as a on a.attrelid = t.oid and a.attnum > 0 and not a.attisdropped
    left join pg_catalog.pg_constraint as k on k.conrelid = t.oid and k.contype = 'p'
    where n.nspname = E{{ assay_text(schema | replace('\\', '\\\\')) }}
      and t.relkind in ('r', 'p', 'v', 'm', 'f') and not t.relispartition
    order by t.relname, a.attnum
  {% endset %}
  {% do return(assay_texts(sql)) %}
{% endmacro %}


{% macro redshift__assay_schemas(database) %}{% do return(default__assay_schemas(database)) %}{% endmacro %}

{% macro redshift__assay_tables(database, schema, is_wanted) %}
  {% do return(default__assay_tables(database, schema, is_wanted)) %}
{% endmacro %}


{% macro assay_snowflake_database(name) %}
  {% do return(name if modules.re.fullmatch('[A-Za-z_][A-Za-z0-9_$]*', name) else assay_name(name)) %}
{% endmacro %}

{% macro snowflake__assay_schemas(database) %}
  {% do return(assay_firsts('select schema_name from ' ~ assay_snowflake_database(database)
    ~ '.information_schema.schemata')) %}
{% endmacro %}

{# Only `describe` spells out a type in full. #}
{% macro snowflake__assay_tables(database, schema, is_wanted) %}
  {% set rows, database = [], assay_snowflake_database(database) %}
  {% for table, about in assay_texts('select table_name, comment from ' ~ database
    ~ '.information_schema.tables where table_schema = ' ~ assay_text(schema | replace('\\', '\\\\'))) %}
    {% do rows.append([table, about, none, none, none, false]) %}
    {% set sql = 'describe table ' ~ database ~ '.' ~ assay_name(schema) ~ '.' ~ assay_name(table) %}
    {% for column in (adapter.execute(sql, fetch=true)[1].rows if is_wanted(table) else []) %}
      {% do rows.append(
        [table, about, column['name'], column['type'], column['comment'], column['primary key'] == 'Y']) %}
    {% endfor %}
  {% endfor %}
  {% do return(rows) %}
{% endmacro %}


{% macro bigquery__assay_schemas(database) %}{% do return(adapter.list_schemas(database)) %}{% endmacro %}

{# The API costs nothing, where a query on INFORMATION_SCHEMA is billed. #}
{% macro bigquery__assay_tables(database, schema, is_wanted) %}
  {% set rows = [] %}
  {% for relation in adapter.list_relations_without_caching(api.Relation.create(database, schema)) %}
    {% do rows.append([relation.identifier, none, none, none, none, false]) %}
    {% set found = is_wanted(relation.identifier) and adapter.get_bq_table(relation) %}
    {% set table = found.to_api_repr() if found else {} %}
    {% set key = table.get('tableConstraints', {}).get('primaryKey', {}).get('columns', []) %}
    {% for field in table.get('schema', {}).get('fields', []) %}
      {% do rows.append([relation.identifier, table.get('description'), field['name'],
        assay_bigquery_type(field), field.get('description'), field['name'] in key]) %}
    {% endfor %}
  {% endfor %}
  {% do return(rows) %}
{% endmacro %}

{% macro assay_bigquery_type(field) %}
  {% set name = {'INTEGER': 'INT64', 'FLOAT': 'FLOAT64', 'BOOLEAN': 'BOOL', 'RECORD': 'STRUCT'}
    .get(field['type'], field['type']) %}
  {% set inner = [field['rangeElementType']['type']] if field.get('rangeElementType') else [] %}
  {% for part in field.get('fields') or [] %}
    {% do inner.append(assay_name(part['name'], '`') ~ ' ' ~ assay_bigquery_type(part)) %}
  {% endfor %}
  {% set sizes = [field.get('maxLength'), field.get('precision'), field.get('scale')] | select | list %}
  {% set size = '(' ~ sizes | join(', ') ~ ')' if sizes else '' %}
  {% set type = name ~ ('<' ~ inner | join(', ') ~ '>' if inner else size) %}
  {% do return('ARRAY<' ~ type ~ '>' if field.get('mode') == 'REPEATED' else type) %}
{% endmacro %}


{% macro assay_spark_catalog(database) %}
  {% do return(assay_name(database, '`') if database and target.type != 'spark' else none) %}
{% endmacro %}

{% macro spark__assay_schemas(database) %}
  {% set catalog = assay_spark_catalog(database) %}
  {% do return(assay_firsts('show schemas' ~ (' in ' ~ catalog if catalog else ''))) %}
{% endmacro %}

{% macro spark__assay_tables(database, schema, is_wanted) %}
  {% set rows, place = [], [assay_spark_catalog(database), assay_name(schema, '`')] | select | join('.') %}
  {% for _, table, is_temporary in assay_texts('show tables in ' ~ place) if not is_temporary %}
    {% set sql = 'describe table extended ' ~ place ~ '.' ~ assay_name(table, '`') %}
    {% set seen = namespace(is_past_columns=false, is_in_details=false) %}
    {% do rows.append([table, none, none, none, none, false]) %}
    {% for name, type, comment in (assay_texts(sql) if is_wanted(table) else []) %}
      {% if not type %}
        {% set seen.is_past_columns = true %}
        {% set seen.is_in_details = name == '# Detailed Table Information' %}
      {% elif not seen.is_past_columns %}
        {# Spark cuts a long struct short. #}
        {% do rows.append([table, none, name, none if ' more fields' in type else type, comment, false]) %}
      {% elif seen.is_in_details and name == 'Comment' %}
        {% do rows.append([table, type, none, none, none, false]) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% do return(rows) %}
{% endmacro %}
"""
