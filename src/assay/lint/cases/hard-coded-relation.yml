- name: a source table is named directly
  files:
    models/sources.yml: |
      sources:
        - name: shop
          tables:
            - name: orders
    models/stg_orders.sql: |
      select id
      from shop.orders
  findings:
    - models/stg_orders.sql:2
  says: Write {{ source('shop', 'orders') }}
  fixed:
    models/stg_orders.sql: |
      select id
      from {{ source('shop', 'orders') }}

- name: it is read through source()
  files:
    models/sources.yml: |
      sources:
        - name: shop
          tables:
            - name: orders
    models/stg_orders.sql: |
      select id
      from {{ source('shop', 'orders') }}

- name: look-alikes pass, and names in macros, branches and CTEs do not
  adapter: postgres
  options:
    allow:
      - audit.*
  files:
    models/sources.yml: |
      sources:
        - name: shop
          tables:
            - name: orders
    models/words.sql: |
      -- from old.orders
      with history as (select * from {{ source('shop', 'orders') }})
      select
          extract(year from o.created_at) as year,
          trim(both 'x' from o.code) as code,
          o.status is not distinct from h.status as is_same,
          'from old.orders' as note
      from {{ source('shop', 'orders') }} as o
      join history as h on h.id = o.id
      cross join unnest(o.tags) as tag
      cross join generate_series(1, 3) as n
      left join lateral jsonb_array_elements(o.items) as item on true
      join information_schema.tables as t on true
    models/inline.sql: |
      {{ config(materialized='ephemeral') }}
      select * from {{ ref('words') }}
    models/own.sql: |
      {{ config(materialized='incremental') }}
      select * from {{ ref('inline') }}
      {% if is_incremental() %}
      where id > (select max(id) from {{ this }})
      {% endif %}
    models/recursive.sql: |
      with recursive n as (select 1 as i union all select i + 1 from n where i < 3)
      select * from n
    models/shadow.sql: |
      with payments as (
          select * from payments
      )
      select * from payments
    models/branch.sql: |
      {{ config(materialized='incremental') }}
      select * from {{ source('shop', 'orders') }}
      {% if is_incremental() %}
      where id > (select max(id) from branch)
      {% endif %}
    models/both.sql: |
      select * from {{ source('shop', 'orders') }} as a
      join "shop"."orders" as b using (id)
    models/by_var.sql: |
      select *
      from {{ var('table', 'old.refunds') }}
    models/allowed.sql: |
      select * from audit.runs
  findings:
    - models/shadow.sql:2
    - models/branch.sql:4
    - models/both.sql:2
    - models/by_var.sql:2
  fixed:
    models/branch.sql: |
      {{ config(materialized='incremental') }}
      select * from {{ source('shop', 'orders') }}
      {% if is_incremental() %}
      where id > (select max(id) from {{ this }})
      {% endif %}
    models/both.sql: |
      select * from {{ source('shop', 'orders') }} as a
      join {{ source('shop', 'orders') }} as b using (id)

- name: a CTE has the name of the table that its union starts from
  files:
    models/padded.sql: |
      with orders as (
          select * from orders
          union all
          select 1
      )
      select * from orders
    models/counted.sql: |
      with recursive steps as (select 1 as n union all select n + 1 from steps where n < 3)
      select * from steps
  findings:
    - models/padded.sql:2

- name: a schema has the name of an alias
  adapter: postgres
  files:
    models/joined.sql: |
      with shop as (select 1 as id)
      select * from shop
      join shop.orders using (id)
  findings:
    - models/joined.sql:3

- name: a singular test, and names built from this
  files:
    models/orders.sql: select * from {{ this.schema }}.{{ this.table ~ '_target' }}
    models/items.sql: select * from {{ this.schema }}.orders
    models/people.sql: select * from raw.people_{{ var('year', 2024) }}
    tests/no_refunds.sql: select * from raw.refunds
  findings:
    - models/items.sql:1
    - models/people.sql:1
    - tests/no_refunds.sql:1

- name: a table that is looked up in the warehouse
  files:
    models/orders.sql: select * from {{ adapter.get_relation('db', 'raw', 'orders') }}

- name: a model is named as production builds it
  files:
    models/orders.sql: "{{ config(schema='finance') }} select 1 as id"
    models/totals.sql: select * from production.finance.orders
  findings:
    - models/totals.sql:1
  says: If it is ref('orders'), write that
