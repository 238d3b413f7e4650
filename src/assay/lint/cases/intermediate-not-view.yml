- name: a table
  preset: ona
  files:
    models/intermediate/int_orders.sql: |
      {{ config(materialized='table') }}
      select 1 as id
  findings:
    - models/intermediate/int_orders.sql:1
  fixed:
    models/intermediate/int_orders.sql: |
      {{ config(materialized='view') }}
      select 1 as id

- name: a view, an ephemeral model, and a table that extracts JSON
  files:
    models/staging/stg_orders.sql: select '{}'::json as payload
    models/intermediate/int_orders.sql: select 1 as id
    models/intermediate/int_items.sql: |
      {{ config(materialized='ephemeral') }}
      select 1 as id
    models/intermediate/int_forms.sql: |
      {{ config(materialized='table') }}
      select payload ->> 'name' as name from {{ ref('stg_orders') }}

- name: an incremental model in ona
  preset: ona
  files:
    models/intermediate/int_orders.sql: |
      {{ config(materialized='incremental') }}
      select 1 as id
