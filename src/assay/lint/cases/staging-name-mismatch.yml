- name: no source in the name
  files:
    models/staging/sources.yml: |
      sources:
        - name: shop
          tables:
            - name: orders
        - name: external_crm__eu
          tables:
            - name: users
    models/staging/shop/stg_orders.sql: select * from {{ source('shop', 'orders') }}
  findings:
    - models/staging/shop/stg_orders.sql:1
  fixed:
    models/staging/shop/stg_orders.sql: null
    models/staging/shop/stg_shop__orders.sql: |-
      {{ config(alias='stg_orders') }}

      select * from {{ source('shop', 'orders') }}

- name: with one source it may be left out
  files:
    models/staging/sources.yml: |
      sources:
        - name: shop
          tables:
            - name: orders
    models/staging/shop/stg_orders.sql: select * from {{ source('shop', 'orders') }}

- name: a part of the source's name will do
  files:
    models/staging/sources.yml: |
      sources:
        - name: shop
          tables:
            - name: orders
        - name: external_crm__eu
          tables:
            - name: users
    models/staging/stg_crm__users__active.sql: select * from {{ source('external_crm__eu', 'users') }}

- name: named after the table, give or take a plural, raw_ or a schema
  preset: layered
  files:
    models/raw/sources.yml: |
      sources:
        - name: eu
          tables:
            - name: raw_orders
            - name: category
            - name: care_plan
        - name: us
          tables:
            - name: raw_orders
    models/marts/STG_ORDERS.sql: select * from {{ source('eu', 'raw_orders') }}
    models/marts/STG_US_ORDERS.sql: select * from {{ source('us', 'raw_orders') }}
    models/marts/STG_CATEGORIES.sql: select * from {{ source('eu', 'category') }}
    models/marts/STG_CAREPLANS.sql: select * from {{ source('eu', 'care_plan') }}
    models/marts/STG_SALES.sql: select * from {{ source('us', 'raw_orders') }}
  findings:
    - models/marts/STG_SALES.sql:1
  says: '''STG_ORDERS'', which is taken'

- name: a source that holds the tables of several systems
  files:
    models/staging/sources.yml: |
      sources:
        - name: lake
          tables:
            - name: raw__shop__orders
            - name: raw__shop__items
            - name: stripe_payments
        - name: crm
          tables:
            - name: user_roles
    models/staging/stg__shop__orders.sql: select * from {{ source('lake', 'raw__shop__orders') }}
    models/staging/stg_stripe__payments.sql: select * from {{ source('lake', 'stripe_payments') }}
    models/staging/stg_items.sql: select * from {{ source('lake', 'raw__shop__items') }}
    models/staging/stg_shop__items.sql: select * from {{ source('lake', 'raw__shop__items') }}
    models/staging/stg_user__roles.sql: select * from {{ source('crm', 'user_roles') }}
    models/staging/stg_crm__roles.sql: select * from {{ source('crm', 'user_roles') }}
  findings:
    - models/staging/stg_items.sql:1
    - models/staging/stg_user__roles.sql:1
  says: "'stg_shop__items', which is taken"
