- name: the key is a bare id
  files:
    models/orders.sql: |
      select 1 as id
    models/models.yml: |
      models:
        - name: orders
          columns:
            - name: id
              data_tests: [unique, not_null]
  findings:
    - models/models.yml:4

- name: named keys, dates, and a column that is merely unique
  files:
    models/orders.sql: |
      select 1 as order_id
    models/people.sql: |
      select 1 as person_sk
    models/days.sql: |
      select current_date as date_day
    models/logins.sql: |
      select 'a' as email
    models/models.yml: |
      models:
        - name: orders
          columns:
            - name: order_id
              data_tests: [unique, not_null]
        - name: people
          columns:
            - name: person_sk
              data_tests: [unique, not_null]
        - name: days
          columns:
            - name: date_day
              data_tests: [unique, not_null]
        - name: logins
          columns:
            - name: email
              data_tests: [unique]

- name: the one not_null column of a two-column key
  files:
    models/prices.sql: select 1 as code, 2 as valid_from
    dbt_packages/dbt_utils/dbt_project.yml: 'name: dbt_utils'
    dbt_packages/dbt_utils/macros/tests.sql: |
      {% test unique_combination_of_columns(model, combination_of_columns) %}select 1{% endtest %}
    models/models.yml: |
      models:
        - name: prices
          data_tests:
            - dbt_utils.unique_combination_of_columns:
                arguments: {combination_of_columns: [code, valid_from]}
          columns:
            - {name: valid_from, data_tests: [not_null]}
