project:
  dbt_project.yml: |
    name: demo
    profile: demo
    vars: {team: sales, kinds: [a, b]}
    data_tests:
      demo:
        strict: {+severity: warn, +tags: nightly, +meta: {folder: strict}}
    sources:
      demo:
        strict: {+tags: nightly}
  packages.yml: "packages: [{local: dbt_packages/utils}]"
  dbt_packages/utils/dbt_project.yml: "name: utils"
  dbt_packages/utils/macros/tests.sql: |
    {% test unique_combination_of_columns(model, combination_of_columns) %}
      {{ return(adapter.dispatch('combination', 'utils')(model, combination_of_columns)) }}
    {% endtest %}
    {% macro default__combination(model, columns) %}select {{ columns | join(',') }} from {{ model }}{% endmacro %}
  dbt_packages/utils/models/docs.md: "{% docs shared %}From a package.{% enddocs %}"
  macros/tests.sql: |
    {% test known(model, column_name, kinds=[]) %}
      {{ config(severity='warn', tags=['own']) }}
      select {{ column_name }} from {{ model }} except select code from {{ ref('countries') }}
      {% for kind in kinds %}-- {{ kind }}{% endfor %}
    {% endtest %}
  seeds/countries.csv: "code\nKE\n"
  snapshots/history.sql: |
    {% snapshot history %}{{ config(strategy='check', unique_key='id', check_cols='all') }} select 1 {% endsnapshot %}
  models/orders.sql: select * from {{ source('shop', 'orders') }}
  models/items.sql: select 1 as id
  models/signed.sql: "{{ config(materialized='table') }} select 1 as id"
  models/bare.sql: select 1 as id
  models/docs.md: |
    # Terms
    {% docs key %}
    The key.
    {% enddocs %}
  models/models.yml: |
    version: 2
    anchors: [&about Shared words.]
    models:
      - name: signed
        config: {contract: {enforced: true}}
        columns:
          - {name: id, data_type: int}
      - name: orders
        description: One row for each order.
        columns:
          - name: id
            description: "{{ doc('key') }}"
            data_tests: [unique, not_null]
          # COLUMN
        # ORDERS
      - name: items
        description: *about
    # END
  models/sources.yml: |
    sources:
      - name: shop
        description: The shop.
        tags: [raw]
        tables:
          - name: orders
            columns:
              - {name: id, description: '{{ doc("key") }}', tests: [unique]}
          # TABLE

without dbt:
  comments and layout:
    models/models.yml: {"# END": "# Other words", "[unique, not_null]": "\n          - unique\n          - not_null"}
    models/docs.md: {"# Terms": "# Words"}
    models/empty.yml: "# Nothing yet"
  unit tests:
    models/models.yml:
      "# END": "unit_tests:\n  - {name: one, model: items, given: [], expect: {rows: [{id: 1}]}}"
    models/more.yml: "unit_tests: [{name: two, model: bare, given: [], expect: {rows: [{id: 1}]}}]"
  descriptions:
    models/models.yml:
      One row for each order.: ">\n      {{ doc('shared') }} For {{ var('team') }} on {{ target.name }}: {{ doc('key') | upper }}"
      Shared words.: Other words.
    models/sources.yml: {The shop.: "\"{{ doc('utils', 'shared') }}\\n\""}
    models/bare.yml: "models:\n  - name: bare\n    description: |\n      Last in its file.\n"
  docs blocks:
    models/docs.md: {The key.: "The {% raw %}{{ key }}{% endraw %}."}
    models/new.md: "{% docs shared %}Ours.{% enddocs %}"
  a docs block with the line ends of Windows:
    models/docs.md: "{% docs key %}\r\nOne.\r\nTwo.\r\n{% enddocs %}\r\n"
  a new model with its entry:
    models/fresh.sql: select 1 as id
    models/fresh.yml: "models: [{name: fresh, columns: [{name: id, tests: [unique]}]}]"
  columns:
    models/models.yml:
      "name: id\n": "name: key\n"
      "# COLUMN": >-
        - {name: Kind, quote: true, data_type: "{{ var('team') }}", tags: [pii], policy_tags: [x], meta: {a: "b\n"},
        config: {meta: {c: 1}}, constraints: [{type: check, expression: x > 0}], tests: [not_null]}
      "data_type: int}": "data_type: bigint, constraints: [{type: primary_key}]}\n    constraints: [{type: unique, columns: [id]}]"
    seeds/seeds.yml: "seeds: [{name: countries, columns: [{name: code, tests: [unique]}]}]"
    snapshots/snapshots.yml: "snapshots: [{name: history, description: Past., columns: [{name: id, tests: [unique]}]}]"
  data tests:
    models/models.yml:
      "[unique, not_null]": |-
        [{unique: {config: {enabled: false}}},
                  {not_null: {where: id > 0, tags: one, name: has_id, description: "{{ doc('key') }}"}},
                  {accepted_values: {values: [1, 2.5, true], quote: false, config: {tags: [two], limit: 5}}},
                  {accepted_values: {arguments: {values: "{{ var('kinds') }}"}, config: {store_failures: true}}},
                  {relationships: {arguments: {to: "source('shop', 'orders')", field: a_name_that_is_very_long}}},
                  {test_name: known, kinds: "{{ var('kinds') }}", config: {meta: {a: 1}, schema: audit, own: 1}}]
      "# ORDERS": "tests: [{utils.unique_combination_of_columns: {arguments: {combination_of_columns: [id, day]}}}]"
    models/sources.yml:
      "[unique]": "[not_null, {relationships: {to: \"ref('items')\", field: id}}]"
  a file is split, into a folder with a config:
    models/models.yml: "models: [{name: items, description: Shared words.}]"
    models/signed.yml: "models: [{name: signed, config: {contract: {enforced: true}}, columns: [{name: id, data_type: int}]}]"
    models/strict/orders.yml: "models: [{name: orders, columns: [{name: id, tests: [unique, {known: {tags: [a]}}]}]}]"
  files are renamed, and entries go:
    models/sources.yml: null
    models/shop/shop.yml: "sources: [{name: shop, tags: [raw], tables: [{name: orders, columns: [{name: id, tests: [unique]}]}]}]"
    models/models.yml: null
    models/_models.yml: |
      models:
        - {name: signed, config: {contract: {enforced: true}}, columns: [{name: id, data_type: int}]}
        - {name: orders, columns: [{name: id, tests: [unique, not_null]}]}
  a new source table:
    models/sources.yml:
      "# TABLE": "- {name: users, identifier: Users, description: People., columns: [{name: id, tests: [not_null]}]}"

left to dbt:
  config: {models/models.yml: {"# ORDERS": "config: {materialized: table}"}}
  versions: {models/bare.yml: "models: [{name: bare, versions: [{v: 1}]}]"}
  an exposure: {models/models.yml: {"# END": "exposures: [{name: e, type: ml, owner: {name: o}}]"}}
  described in two files: {models/again.yml: "models: [{name: items}]"}
  described twice in a file: {models/models.yml: {"# END": "  - name: orders"}}
  a section that hides another: {models/models.yml: {"# END": "models: [{name: bare}]"}}
  an empty section: {models/more.yml: "models:"}
  no such model: {models/more.yml: "models: [{name: nothing}]"}
  the wrong section: {models/more.yml: "seeds: [{name: bare}]"}
  not YAML: {models/models.yml: {"# ORDERS": "a: b: c"}}
  a description that is no text: {models/models.yml: {One row for each order.: "[a]"}}
  no such docs block: {models/models.yml: {"'key'": "'lock'"}}
  a docs block in use is gone: {models/docs.md: null}
  a docs block twice: {models/more.md: "{% docs key %}Again.{% enddocs %}"}
  a docs block is not closed: {models/more.md: "{% docs other %}"}
  a test twice: {models/models.yml: {"[unique,": "[not_null,"}}
  both keys for tests: {models/models.yml: {"not_null]": "not_null]\n        tests: [known]"}}
  no such test: {models/models.yml: {"[unique,": "[uniq,"}}
  no such argument: {models/models.yml: {"[unique,": "[{known: {colour: red}},"}}
  no such severity: {models/models.yml: {"[unique,": "[{unique: {severity: high}},"}}
  a test of no such model: {models/models.yml: {"[unique,": "[{relationships: {to: ref('nothing'), field: id}},"}}
  failures stored over a model: {models/models.yml: {"[unique,": "[{unique: {name: items, store_failures: true}},"}}
  no such constraint: {models/models.yml: {"data_type: int": "constraints: [{type: odd}]"}}
  a foreign key: {models/models.yml: {"data_type: int": "constraints: [{type: foreign_key, to: ref('items')}]"}}
  a source table is renamed: {models/sources.yml: {"name: orders": "name: sales"}}
  a source's schema: {models/sources.yml: {"tags: [raw]": "tags: [raw]\n    schema: other"}}
  a source moves to another config:
    models/sources.yml: null
    models/strict/sources.yml: "sources: [{name: shop, tags: [raw], tables: [{name: orders}]}]"
