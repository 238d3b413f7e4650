- name: a bracket is not closed
  files:
    models/orders.sql: |
      select
          1 as id,
          (1 + 2 as total
  findings:
    - models/orders.sql:3
  says: syntax error

- name: the SQL can be read
  files:
    models/orders.sql: |
      select
          1 as id,
          (1 + 2) as total

- name: it needs the warehouse, and Python is not SQL
  files:
    models/pivoted.sql: |
      select 1 as id
      {% set rows = run_query('select 1') %}
    models/scores.py: |
      def model(dbt, session):
          return dbt.ref("pivoted")
  findings:
    - models/pivoted.sql:2
  says: rows in the warehouse

- name: a macro that needs a column's type
  files:
    models/events.sql: select cast('2024-01-01' as date) as day
    models/days.sql: |
      {% for column in adapter.get_columns_in_relation(ref('events')) if column.is_string() %}
        {{ exceptions.raise_compiler_error('It is text.') }}
      {% endfor %}
      select day from {{ ref('events') }}

- name: a table that is looked up in the warehouse
  files:
    models/orders.sql: select * from {{ adapter.get_relation('db', 'raw', 'orders') }}
  findings:
    - models/orders.sql:1
  says: looks up a table

- name: an empty file passes unless it is read, and a file of comments does not
  files:
    models/later.sql: ""
    models/orders.sql: ""
    models/totals.sql: select * from {{ ref('orders') }}
    models/notes.sql: "-- to do"
  findings:
    - models/notes.sql:1
    - models/orders.sql:1
  says: It has no query
