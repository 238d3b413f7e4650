- name: unique alone lets nulls in
  files:
    models/orders.sql: select 1 as id
    models/models.yml: |
      models:
        - name: orders
          columns:
            - name: id
              data_tests: [unique]
  findings:
    - models/models.yml:2
  says: '`not_null`'
  fixed:
    models/models.yml: |
      models:
        - name: orders
          columns:
            - name: id
              data_tests: [unique, not_null]

- name: both tests
  files:
    models/orders.sql: select 1 as id
    models/models.yml: |
      models:
        - name: orders
          columns:
            - name: id
              data_tests: [unique, not_null]

- name: what else counts, and what does not
  options:
    key_tests:
      - is_key
  files:
    models/combined.sql: select 1 as id
    models/constrained.sql: select 1 as id
    models/model_level.sql: select 1 as id
    models/expression.sql: select 1 as id
    models/custom.sql: select 1 as id
    models/expected.sql: select 1 as id
    models/by_package.sql: select 1 as id
    models/enforced.sql: select 1 as id
    models/apart.sql: select 1 as id
    models/recorded.sql: select 1 as id
    models/keyed.sql: |
      {{ config(materialized='incremental', unique_key='id') }}
      select 1 as id
    dbt_packages/dbt_utils/dbt_project.yml: 'name: dbt_utils'
    dbt_packages/dbt_utils/macros/tests.sql: |
      {% test unique_combination_of_columns(model) %} select {{ kwargs | length }} {% endtest %}
    dbt_packages/dbt_constraints/dbt_project.yml: 'name: dbt_constraints'
    dbt_packages/dbt_constraints/macros/tests.sql: |
      {% test primary_key(model) %} select {{ kwargs | length }} {% endtest %}
    dbt_packages/dbt_expectations/dbt_project.yml: 'name: dbt_expectations'
    dbt_packages/dbt_expectations/macros/tests.sql: |
      {% test expect_column_values_to_be_unique(model) %} select {{ kwargs | length }} {% endtest %}
      {% test expect_column_values_to_not_be_null(model) %} select {{ kwargs | length }} {% endtest %}
    macros/is_key.sql: '{% test is_key(model, column_name) %} select 1 {% endtest %}'
    models/models.yml: |
      models:
        - name: combined
          tests:
            - dbt_utils.unique_combination_of_columns: {arguments: {combination_of_columns: [a, b]}}
        - name: constrained
          columns:
            - name: id
              data_tests: [unique]
              constraints: [{type: not_null}]
        - name: model_level
          data_tests:
            - unique: {column_name: ID}
            - not_null: {arguments: {column_name: id}}
        - name: expression
          data_tests:
            - unique: {column_name: "a || b"}
        - name: custom
          columns:
            - name: id
              data_tests: [is_key]
        - name: expected
          columns:
            - name: id
              data_tests: [dbt_expectations.expect_column_values_to_be_unique, dbt_expectations.expect_column_values_to_not_be_null]
        - name: by_package
          columns:
            - name: id
              data_tests: [dbt_constraints.primary_key]
        - name: enforced
          config: {materialized: table, contract: {enforced: true}}
          columns:
            - {name: id, data_type: integer, constraints: [{type: primary_key}]}
        - name: apart
          columns:
            - name: id
              tests:
                - unique
            - name: day
              tests: [not_null]
        - name: recorded
          columns:
            - name: id
              constraints: [{type: primary_key}]
        - name: keyed
  findings:
    - models/models.yml:33
    - models/models.yml:40
    - models/models.yml:44
  fixed:
    models/models.yml: |
      models:
        - name: combined
          tests:
            - dbt_utils.unique_combination_of_columns: {arguments: {combination_of_columns: [a, b]}}
        - name: constrained
          columns:
            - name: id
              data_tests: [unique]
              constraints: [{type: not_null}]
        - name: model_level
          data_tests:
            - unique: {column_name: ID}
            - not_null: {arguments: {column_name: id}}
        - name: expression
          data_tests:
            - unique: {column_name: "a || b"}
        - name: custom
          columns:
            - name: id
              data_tests: [is_key]
        - name: expected
          columns:
            - name: id
              data_tests: [dbt_expectations.expect_column_values_to_be_unique, dbt_expectations.expect_column_values_to_not_be_null]
        - name: by_package
          columns:
            - name: id
              data_tests: [dbt_constraints.primary_key]
        - name: enforced
          config: {materialized: table, contract: {enforced: true}}
          columns:
            - {name: id, data_type: integer, constraints: [{type: primary_key}]}
        - name: apart
          columns:
            - name: id
              tests:
                - unique
                - not_null
            - name: day
              tests: [not_null]
        - name: recorded
          columns:
            - name: id
              constraints: [{type: primary_key}]
              data_tests:
                - unique
        - name: keyed
          columns:
            - name: id
              data_tests:
                - unique
                - not_null

- name: one line that disables the tests gets one finding
  files:
    models/orders.sql: select 1 as id
    models/items.sql: select 1 as id
    dbt_project.yml: |
      name: demo
      profile: demo
      data_tests:
        demo:
          +enabled: false
    models/models.yml: |
      models:
        - name: orders
          columns:
            - name: id
              data_tests: [unique, not_null]
        - name: items
          columns:
            - name: id
              data_tests: [unique, not_null]
  findings:
    - dbt_project.yml:5
  says: disabled

- name: a valid history has a key
  files:
    models/history.sql: select 1 as id
    dbt_packages/assay/dbt_project.yml: 'name: assay'
    dbt_packages/assay/macros/tests.sql: '{% test valid_history(model, id) %}select 1{% endtest %}'
    models/models.yml: |
      models:
        - name: history
          data_tests:
            - assay.valid_history:
                arguments: {id: id}

- name: tests of your own count by what their SQL does
  files:
    models/a.sql: select 1 as id
    models/b.sql: select 1 as id, 2 as day
    models/c.sql: select 1 as id, 2 as day
    models/d.sql: select 1 as id, 2 as day
    models/e.sql: select 1 as id, 2 as day
    tests/c_key.sql: |
      with counted as (select id, day, count(*) as n from {{ ref('c') }} group by 1, 2)
      select * from counted where n > 1
    tests/d_key.sql: select 1 from {{ ref('d') }} having count(*) <> count(distinct id || day)
    macros/tests.sql: |
      {% test once(model, column_name) %}
      select * from {{ model }} qualify row_number() over (partition by {{ column_name }}) > 1
      {% endtest %}
      {% test filled(model, column_name) %}
      select * from {{ model }} where true and {{ column_name }} is null
      {% endtest %}
      {% test at_most(model, n) %}
      select id, day from {{ model }} group by id, day having count(*) > {{ n }}
      {% endtest %}
    models/models.yml: |
      models:
        - name: a
          columns: [{name: id, data_tests: [once, filled]}]
        - name: b
          data_tests: [{at_most: {arguments: {n: 1}}}]
        - name: c
        - name: d
        - name: e
          data_tests: [{at_most: {arguments: {n: 5}}}]
  findings:
    - models/models.yml:8
  says: key_tests
