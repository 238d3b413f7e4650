# The project that test_random_edits.py starts from. A comment in capitals marks a place for edits.
OPTIONS: "{target: dev, vars: {}, env: {ASSAY_TEST_TEAM: red}}"
profiles.yml: |
  demo:
    outputs:
      dev: {type: duckdb, path: warehouse.duckdb, schema: one}
      prod: {type: duckdb, path: warehouse.duckdb, schema: two}
dbt_project.yml: |
  name: demo
  profile: demo
  vars: {parent: stg_orders, kinds: [a, b], switch: true, helpers: {rows: 1}}
  dispatch: [{macro_namespace: helpers, search_order: [demo, helpers]}]
  on-run-end: ["select {{ hooked() }}"]
  models:
    demo:
      +meta: {owner: all}
      staging: {+schema: staging, +tags: [staged]}
      marts:
        +materialized: table
        +post-hook: "select {{ audit() }}"
        +grants: {select: [reader]}
        special: {+alias: unusual}
      retired: {+enabled: false}
  data_tests: {demo: {marts: {+severity: warn}}}
  seeds: {+quote_columns: false}
  # PROJECT
packages.yml: "packages: [{local: dbt_packages/helpers}]"
dbt_packages/helpers/dbt_project.yml: "name: helpers"
dbt_packages/helpers/models/calendar.sql: "select {{ var('rows') }} as day, {{ shared() }} as shared"
dbt_packages/helpers/models/week.sql: "select * from {{ ref('calendar') }}"
dbt_packages/helpers/macros/shared.sql: |
  {% macro shared() %}1{% endmacro %}
  {% macro pick() %}{{ return(adapter.dispatch('pick', 'helpers')()) }}{% endmacro %}
  {% macro default__pick() %}1{% endmacro %}
macros/names.sql: |
  {% macro generate_schema_name(custom, node) -%}
    {{ target.schema }}{% if custom %}_{{ custom }}{% endif %}{# SCHEMA #}
  {%- endmacro %}
macros/money.sql: |
  {% macro cents(column) %}{{ column }} / {{ scale() }}{# CENTS #}{% endmacro %}
  {% macro scale() %}100{# SCALE #}{% endmacro %}
  {% macro parent_name() %}stg_orders{% endmacro %}
  {% macro unused() %}{# UNUSED #}{% endmacro %}
  {# MACROS #}
macros/hooks.sql: |
  {% macro audit() %}1{# AUDIT #}{% endmacro %}
  {% macro hooked() %}1{# HOOKED #}{% endmacro %}
macros/macros.yml: "macros: [{name: cents, description: In dollars.}]"
tests/generic/positive.sql: |
  {% test positive(model, column_name, least=0) %}
    select * from {{ model }} where {{ column_name }} < {{ least }} {# POSITIVE #}
  {% endtest %}
tests/no_refunds.sql: "select {{ scale() }} from {{ ref('orders') }} {# SINGULAR #}"
analyses/revenue.sql: "select * from {{ ref('orders') }} {# ANALYSIS #}"
seeds/countries.csv: "code\nnl\n"
seeds/seeds.yml: "seeds: [{name: countries, columns: [{name: code, data_tests: [unique]}]}]"
snapshots/history.sql: |
  {% snapshot history %}
    {{ config(strategy='check', unique_key='id', check_cols='all') }}
    select {{ cents('id') }} from {{ ref('stg_orders') }} {# SNAPSHOT #}
  {% endsnapshot %}
models/docs.md: |
  {% docs order_id %}The order's number.{% enddocs %}
  {% docs spare %}Not used.{% enddocs %}
models/staging/sources.yml: |
  sources:
    - name: shop
      schema: "{{ env_var('ASSAY_TEST_TEAM') }}"
      # SOURCE
      tables:
        - name: orders
          description: "{{ doc('order_id') }}"
          columns: [{name: id, data_tests: [not_null]}]
        - name: customers
        - {name: closed, config: {enabled: false}}
        # TABLES
models/staging/stg_orders.sql: "select id, {{ cents('amount') }} as amount from {{ source('shop', 'orders') }}"
models/staging/stg_customers.sql: "select * from {{ source('shop', 'customers') }} {# STATIC #}"
models/staging/staging.yml: "models:\r\n  - name: stg_orders\r\n    description: |\r\n      Two\r\n      lines.\r\n"
models/marts/orders.sql: |
  {{ config(tags=['daily'], meta={'team': env_var('ASSAY_TEST_TEAM')}) }}
  select
    {% for kind in ['card', 'cash'] %}{{ cents(kind) }} as {{ kind }},{% endfor %}
    {{ helpers.pick() }} as picked
  from {{ ref(var('parent')) }} {# ORDERS #}
models/marts/customers_v1.sql: "select * from {{ ref('stg_customers') }}"
models/marts/customers_v2.sql: "select {{ 2 }} from {{ ref('stg_customers') }} {# VERSION #}"
models/marts/report.sql: "select * from {{ ref('customers') }}, {{ ref('calendar') }} {# REPORT #}"
models/marts/by_macro.sql: "select * from {{ ref(parent_name()) }}"
models/marts/leaf.sql: "select 1 as id {# LEAF #}"
models/marts/hidden.sql: "select 1 as id"
models/retired/old.sql: "select {{ scale() }} from {{ ref('stg_orders') }} {# OLD #}"
models/marts/marts.yml: |
  groups: [{name: finance, owner: {name: Finance}}]
  models:
    - name: orders
      description: One row for each order.
      # MODEL
      columns:
        - name: id
          description: "{{ doc('order_id') }}"
          # COLUMN
          data_tests:
            - unique
            - positive
            # TESTS
        # COLUMNS
    - name: customers
      latest_version: 2
      columns: [{name: id, data_tests: [not_null]}, {name: email}]
      versions:
        - v: 1
          columns: [{include: all, exclude: [email]}]
        - v: 2
    - {name: hidden, config: {group: finance, access: private}}
    - {name: old, columns: [{name: id, data_tests: [not_null]}]}
    - {name: leaf, config: {tags: [from_yaml], materialized: view}}
    # MODELS
  exposures:
    - {name: board, type: dashboard, owner: {name: Finance}, depends_on: ["ref('report')"]}
  unit_tests:
    - {name: it, model: stg_orders, given: [], expect: {rows: [{id: 1}]}}
  # MARTS
