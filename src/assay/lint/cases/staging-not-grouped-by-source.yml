- name: a flat staging folder
  preset: ona
  files:
    models/staging/sources.yml: |
      sources:
        - name: shop
          tables:
            - name: orders
    models/staging/stg_orders.sql: select * from {{ source('shop', 'orders') }}
  findings:
    - models/staging/stg_orders.sql:1
  fixed:
    models/staging/stg_orders.sql: null
    models/staging/shop/stg_orders.sql: select * from {{ source('shop', 'orders') }}

- name: one source may be flat in dbt-labs
  files:
    models/staging/sources.yml: |
      sources:
        - name: shop
          tables:
            - name: orders
    models/staging/stg_orders.sql: select * from {{ source('shop', 'orders') }}

- name: folders match loosely, and base models lead to the source
  files:
    models/staging/sources.yml: |
      sources:
        - name: ona_data
          tables:
            - name: forms
        - name: raw_stripe
          tables:
            - name: payments
        - name: surveys
          tables:
            - name: answers
    models/staging/onadata/stg_forms.sql: select * from {{ source('ona_data', 'forms') }}
    models/staging/stripe/stg_payments.sql: select * from {{ source('raw_stripe', 'payments') }}
    models/staging/survey/stg_answers.sql: select * from {{ source('surveys', 'answers') }}
    models/staging/raw/stg_refunds.sql: select * from {{ ref('base_payments') }}
    models/staging/stripe/base/base_payments.sql: select * from {{ source('raw_stripe', 'payments') }}
  findings:
    - models/staging/raw/stg_refunds.sql:1
  fixed:
    models/staging/raw/stg_refunds.sql: null
    models/staging/raw_stripe/stg_refunds.sql: select * from {{ ref('base_payments') }}

- name: a source that holds the tables of several systems
  preset: ona
  files:
    models/staging/sources.yml: |
      sources:
        - name: lake
          tables:
            - name: raw__shop__orders
            - name: raw__shop__items
            - name: stripe_payments
    models/staging/shop/stg_shop__orders.sql: select * from {{ source('lake', 'raw__shop__orders') }}
    models/staging/stripe/stg_stripe__payments.sql: select * from {{ source('lake', 'stripe_payments') }}
    models/staging/stripe/stg_items.sql: select * from {{ source('lake', 'raw__shop__items') }}
  findings:
    - models/staging/stripe/stg_items.sql:1
  fixed:
    models/staging/stripe/stg_items.sql: null
    models/staging/shop/stg_items.sql: select * from {{ source('lake', 'raw__shop__items') }}
