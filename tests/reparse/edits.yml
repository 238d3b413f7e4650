# For each file of edited_project.yml: a text in it, and what may take its place. Many of these break the project.
# WHOLE is all of the file, which null deletes. PATH is where the file is.
OPTIONS:
  dev: [prod]
  "vars: {}": ["vars: {parent: stg_customers}", "vars: {switch: false}", "vars: {parent: nowhere}"]
  red: [blue]
  "env: {": ["env: {ASSAY_TEST_LATE: stg_customers, "]
dbt_project.yml:
  "parent: stg_orders": ["parent: countries"]
  "[demo, helpers]": ["[helpers]"]
  "+schema: staging": ["+schema: raw", "+enabled: false"]
  "{+enabled: false}": ["{+enabled: true}"]
  "+severity: warn": ["+store_failures: true", "+enabled: false", "+tags: [checked]"]
  "# PROJECT": ["sources: {demo: {shop: {+meta: {a: 1}}}}", "quoting: {identifier: false}", "models: ["]
.dbtignore:
  WHOLE: [models/marts/leaf.sql, models/marts/marts.yml]
dbt_packages/helpers/models/calendar.sql:
  "{{ shared() }}": ["{{ ref('stg_orders') }}", "{{ scale() }}", "{{ var('switch') }}"]
dbt_packages/helpers/macros/shared.sql:
  "shared() %}1": ["shared() %}2", "shared() %}{{ config(tags=['shared']) }}"]
  "default__pick() %}1": ["default__pick() %}{{ ref('countries') }}", "duckdb__pick() %}1"]
macros/names.sql:
  WHOLE: [null]
  "{# SCHEMA #}":
    - _x
    - "_{{ node.name }}"
    - "_{{ scale() }}"
    - "_{{ node.tags | join }}"
    - "_{{ node.config.materialized }}{{ node.fqn | length }}"
    - "_{{ node.refs | length }}{{ node.description | length }}"
    - "_{{ node.raw_code | length }}"
macros/money.sql:
  WHOLE: [null]
  PATH: [macros/util/money.sql]
  "100": ["1000"]
  stg_orders: [stg_customers, nowhere, " stg_orders"]
  "cents(column)": ["cents(column, more)", "cents()", "cents(column, more=1)", "dollars(column)"]
  "{# CENTS #}":
    - "{{ ref('countries') }}"
    - "{{ config(materialized='ephemeral') }}"
    - "{{ unused() }}"
    - "{{ exceptions.raise_compiler_error('no') }}"
    - "{% if %}"
  "{# SCALE #}":
    - "{{ return(1) }}"
    - "{{ config(tags=[this.name]) }}"
    - "{% if this.name == 'stg_orders' %}{{ ref('countries') }}{% endif %}"
    - "{{ source('shop', 'customers') }}"
    - "{% if execute %}{{ ref('nowhere') }}{% endif %}"
    - "{{ helpers.shared() }}"
    - "{{ var('unset') }}"
    - "{{ scale() }}"
  "{# UNUSED #}": ["{{ ref('nowhere') }}", "{{ 1 | no_such_filter }}", "{% endif %}", "{{ adapter.dispatch(1, 2, 3) }}"]
  "{# MACROS #}":
    - "{% macro fresh() %}1{% endmacro %}"
    - "{% macro scale() %}1{% endmacro %}"
    - "{% macro audit() %}1{% endmacro %}"
    - "{% macro shared() %}{{ ref('countries') }}{% endmacro %}"
    - "{% macro default__pick() %}{{ ref('countries') }}{% endmacro %}"
    - "{% macro generate_alias_name(custom, node) %}x_{{ node.name }}{{ node.version }}{% endmacro %}"
    - "{% macro source(a, b) %}{{ return(builtins.source(a, 'customers')) }}{% endmacro %}"
    - "{% macro ref(name) %}{{ return(builtins.ref('countries')) }}{% endmacro %}"
    - "{% test unique(model, column_name) %}{{ config(severity='warn') }}{% endtest %}"
    - "{% macro default__test_not_null(model, column_name) %}{{ ref('countries') }}{% endmacro %}"
    - "{% materialization odd, default %}{% endmaterialization %}"
    - "{% macro open() %}"
    - "{% macro is_incremental() %}{{ ref('countries') }}{% endmacro %}"
    - "{% macro duckdb__pick() %}{{ config(tags=['picked']) }}{% endmacro %}"
    - "{% macro twice(a, a) %}{% endmacro %}"
    - "{% macro bare %}{% endmacro %}"
    - "{% macro lost() %}{{ adapter.dispatch('absent')() }}{% endmacro %}"
    - "{% macro odd() %}{% raw %}{% endmacro %}{% endraw %}{% endmacro %}"
    - "{% macro odd() %}{{ '{% endmacro %}' }}{% endmacro %}"
    - "{%- macro tight() -%} 1 {%- endmacro -%}"
    - "{% if true %}{% macro nested() %}{% endmacro %}{% endif %}"
macros/hooks.sql:
  "{# AUDIT #}": ["+ 1", "{{ ref('countries') }}", "{{ var('unset') }}"]
  "{# HOOKED #}": ["+ 1", "{{ ref('countries') }}", "{{ ref('nowhere') }}"]
macros/macros.yml:
  In dollars.: ["In euros.", "\"{{ doc('nothing') }}\""]
  "}]": ["}, {name: cents}]", "}, {name: absent}]"]
tests/generic/positive.sql:
  WHOLE: [null]
  "least=0": ["least=1", "most=0"]
  "{# POSITIVE #}": ["and true", "{{ ref('countries') }}", "{{ config(severity='error') }}", "{{ scale() }}"]
tests/no_refunds.sql:
  WHOLE: [null]
  PATH: [tests/money/no_refunds.sql, tests/generic/no_refunds.sql, models/no_refunds.sql]
  "{# SINGULAR #}":
    - "{{ ref('countries') }}"
    - "{{ ref('old') }}"
    - "{{ ref('nowhere') }}"
    - "{{ ref('hidden') }}"
    - "{{ config(store_failures=true) }}"
tests/fresh_test.sql:
  WHOLE: ["select * from {{ ref('leaf') }}"]
analyses/revenue.sql:
  "{# ANALYSIS #}": ["{{ ref('countries') }}", "{{ ref('nowhere') }}"]
seeds/countries.csv:
  WHOLE: [null, "code,name\nnl,Netherlands\n"]
seeds/leaf.csv:
  WHOLE: ["id\n1\n"]
seeds/seeds.yml:
  "[unique]": ["[not_null]"]
  "name: countries": ["name: countries, config: {column_types: {code: text}}", "name: leaf"]
  "seeds:": ["models:"]
snapshots/history.sql:
  "{# SNAPSHOT #}": ["where true", "{{ ref('countries') }}"]
  "strategy='check'": ["strategy='timestamp'"]
snapshots/listed.yml:
  WHOLE:
    - "snapshots: [{name: listed, relation: \"ref('leaf')\", config: {strategy: check, unique_key: id, check_cols: all}}]"
models/docs.md:
  WHOLE: [null]
  "The order's number.": ["\n  Its key.\n", "{{ 1 + 1 }}", "{{ scale() }}", "{% raw %}{{ a }}{% endraw %}", "{% if %}"]
  "docs spare": ["docs order_id", "docs other"]
  "docs order_id": ["docs order_key"]
models/staging/sources.yml:
  WHOLE: [null]
  PATH: [models/sources.yml]
  "# SOURCE": ["description: The shop.", "database: lake", "config: {tags: [raw]}", "config: {enabled: false}", "quoting: {identifier: false}"]
  "[not_null]": ["[not_null, unique]", "[]", "[{positive: {arguments: {least: 2}}}]"]
  "name: id,": ["name: id, data_type: int, config: {tags: [key]},"]
  "- name: customers": ["- {name: customers, identifier: people}", "- name: people", "- {name: customers, description: People.}"]
  "enabled: false": ["enabled: true"]
  "# TABLES": ["- name: items", "- name: orders", "- {description: Nameless.}"]
models/staging/staging.yml:
  WHOLE: [null, "", "models:", "[]", "version: 3\nmodels: []"]
  PATH: [models/marts/staging.yaml]
  "name: stg_orders": ["name: stg_customers", "name: orders", "name: fresh", "name: calendar", "name: countries"]
  lines.: ["lines of café text.", "{{ var('parent') }}", "{{ env_var('ASSAY_TEST_LATE', 'none') }}"]
models/staging/stg_orders.sql:
  PATH: [models/marts/stg_orders.sql]
  "select id": ["{{ ref('orders') }} select id", "{{ config(alias='other') }} select id", "{{ config(enabled=false) }} select id"]
models/staging/stg_customers.sql:
  # dbt reads a model of such plain calls without rendering it, and then notes other things.
  "{# STATIC #}":
    - "{{ ref('stg_orders') }} {{ ref('countries') }} {{ ref('stg_orders') }}"
    - "{{ source('shop', 'orders') }} {{ source('shop', 'customers') }}"
    - "{{ ref('helpers', 'calendar') }}"
    - "{{ config(tags='a') }} {{ config(tags=['b'], materialized='table') }}"
    - "{{ ref('customers', v='1') }}"
    - "{{ ref('countries', package='demo') }}"
    - "{{ source(source_name='shop', table_name='orders') }}"
    - "{{ source('shop', 'customers') }} {{ 1 }}"
    - "{{ source('shop', 'customers') }} {# {% #}"
    - "{{ config(full_refresh=false, unique_key=['a'], persist_docs={'columns': true}) }}"
    - "{{ config(schema='') }}"
    - "{{ config(alias=' padded ') }}"
    - "{{ config(materialized=none) }}"
    - "{{ config() }}"
    - "{{ config(meta={'a': 1}) }}"
    - "{{ config(post_hook=\"select {{ ref('countries') }}\") }}"
    - "{{ 1 }}"
models/marts/orders.sql:
  "['card', 'cash']": ["['card']", "[]", "var('kinds')", "var('unset')", "none", "undefined_name"]
  "['daily']": ["['hourly']", "1"]
  "{# ORDERS #}":
    - "where true"
    - "{{ ref('countries') }}"
    - "-- {{ ref('history') }}"
    - "{{ ref('stg_orders') }}"
    - "{{ ref('customers', v=1) }}"
    - "{{ ref('customers', version='2') }}"
    - "{{ ref('customers', v=3) }}"
    - "{{ ref('leaf', v=1) }}"
    - "{{ ref('helpers', 'week') }}"
    - "{{ ref('demo', 'week') }}"
    - "{{ ref('nowhere') }}"
    - "{{ ref('Leaf') }}"
    - "{{ ref('old') }}"
    - "{{ ref('hidden') }}"
    - "{{ ref('orders') }}"
    - "{{ ref('revenue') }}"
    - "{{ ref() }}"
    - "{{ ref(1) }}"
    - "{{ ref(undefined_name) }}"
    - "{{ ref(env_var('ASSAY_TEST_LATE', 'leaf')) }}"
    - "{{ source('shop', 'closed') }}"
    - "{{ source('shop') }}"
    - "{{ metric('nothing') }}"
    - "{% if false %}{{ ref('nowhere') }}{% endif %}"
    - "{% if execute %}{{ ref('leaf') }}{% else %}{{ ref('countries') }}{% endif %}"
    - "{% if is_incremental() %}{{ ref('leaf') }}{% endif %}"
    - "{% if var('switch') and target.name == 'dev' %}{{ ref('leaf') }}{% endif %}"
    - "{% if ref('leaf').identifier == 'leaf' %}{{ ref('countries') }}{% endif %}"
    - "{% if this.schema == 'one' and this.name == 'orders' %}{{ ref('countries') }}{% endif %}"
    - "{% if config.get('materialized') == 'table' %}{{ ref('countries') }}{% endif %}"
    - "{% if model.columns or model.description %}{{ ref('countries') }}{% endif %}"
    - "{% if 'daily' in model.tags %}{{ ref('countries') }}{% endif %}"
    - "{% if graph %}{{ ref('countries') }}{% endif %}"
    - "{% if flags.WHICH == 'parse' %}{{ ref('countries') }}{% endif %}"
    - "{% if undefined_name is defined %}{{ ref('countries') }}{% endif %}"
    - "{% if run_query('select 1') is none %}{{ ref('countries') }}{% endif %}"
    - "{% for c in adapter.get_columns_in_relation(this) %}{{ ref('countries') }}{% endfor %}"
    - "{{ run_query('select 1').columns[0].values() }}"
    - "{% set name %}leaf{% endset %}{{ ref(name) }}"
    - "{% macro inner() %}{{ ref('leaf') }}{% endmacro %}{{ inner() }}"
    - "{% set call = unused %}{{ call() }}"
    - "{{ demo.scale() }} {{ dbt.type_string() }} {{ dateadd('day', 1, 'a') }}"
    - "{{ no_such_macro() }} {{ nothing.at.all }}"
    - "{{ helpers.no_such_macro() }}"
    - "{{ env_var('ASSAY_TEST_UNSET') }}"
    - "{{ env_var('DBT_ENV_SECRET_A', 'a') }}"
    - "{{ 1 / 0 }}"
    - "{{ 'a' + 1 }}"
    - "{{ 'a' | as_number }}"
    - "{{ return(1) }}"
    - "{{ exceptions.warn('careful') }} {{ log('a') }}"
    - "{{ config(materialized='incremental', unique_key='id') }}"
    - "{{ config(schema='other') }}"
    - "{{ var('unset') }} {{ var('unset').a }}"
    - "{% if config.require('unique_key') is not none %}{{ ref('leaf') }}{% endif %}"
    - "{% if load_relation(this) or adapter.list_schemas('a') %}{{ ref('leaf') }}{% endif %}"
    - "{% if selected_resources or sql %}{{ ref('leaf') }}{% endif %}"
    - "{% if schema == 'one' %}{{ ref('leaf') }}{% endif %}"
    - "{% if load_result('a') is none %}{{ ref('leaf') }}{% endif %}"
    - "{{ config(meta={'this': this | string, 'ref': ref('leaf') | string, 'path': target.path}) }}"
    - "{{ config(meta={'flag': flags.FULL_REFRESH, 'threads': target.threads, 'v': dbt_version}) }}"
    - "{{ config(post_hook=audit()) }}"
    - "{{ render(\"{{ ref('leaf') }}\") }}"
    - "{{ context['scale']() }}"
    - "{{ builtins.ref('leaf') }}"
    - "{{ doc('spare') }}"
    - "{% snapshot s %}{% endsnapshot %}"
    - "{% docs s %}{% enddocs %}"
    - "{% test t(model) %}{% endtest %}"
    - "{{ config(alias='leaf') }}"
    - "{{ config(enabled=false) }}"
    - "{% call set_sql_header(config) %}select 1;{% endcall %}"
    - "{% if %}"
    - "{{ unclosed"
    - "{# unclosed"
models/marts/customers_v2.sql:
  WHOLE: [null]
  PATH: [models/marts/customers.sql, models/staging/customers_v2.sql]
  "{# VERSION #}": ["{{ ref('customers', v=1) }}", "{{ config(tags=['new']) }}", "{{ ref(this.name) }}"]
models/marts/report.sql:
  WHOLE: [null]
  "{# REPORT #}": ["{{ ref('leaf') }}", "{{ ref('fresh') }}", "{{ config(enabled=false) }}", "{{ config(group='finance') }} {{ ref('hidden') }}"]
models/marts/leaf.sql:
  WHOLE: [null, ""]
  PATH: [models/leaf.sql, models/retired/leaf.sql, models/marts/twig.sql, models/marts/leaf.SQL, analyses/leaf.sql]
  "{# LEAF #}":
    - "{{ config(materialized='ephemeral') }}"
    - "{{ config(tags=['from_sql'], meta={'owner': 'me'}, grants={'+select': ['b']}) }}"
    - "{{ config(pre_hook='select 1', post_hook=['select 2'], odd_key=1) }}"
    - "{{ config({'docs': {'show': false}, 'persist_docs': {'relation': true} }) }}"
    - "{{ config(contract={'enforced': true}) }}"
    - "{{ config(group='nobody') }}"
    - "{{ config(access='secret') }}"
    - "{{ config(access='public', database='lake') }}"
    - "{{ config(enabled='no') }}"
    - "{{ config(on_schema_change=1) }}"
    - "{{ config(materialized='incremental', incremental_strategy='microbatch') }}"
    - "{{ config('table') }}"
models/retired/old.sql:
  WHOLE: [null]
  PATH: [models/marts/old.sql]
  "{# OLD #}": ["{{ ref('nowhere') }}", "{{ config(enabled=true) }}", "{% if %}"]
models/marts/fresh.sql:
  WHOLE: ["select * from {{ ref('orders') }}", "select {{ cents('a') }}", "{{ config(alias='leaf') }} select 1"]
models/staging/fresh.sql:
  WHOLE: ["{{ config(materialized='table') }} select * from {{ source('shop', 'orders') }}"]
models/marts/special.sql: {WHOLE: [select 1]}
models/marts/special/deep.sql: {WHOLE: [select 1]}
models/marts/with.dot.sql: {WHOLE: [select 1]}
models/marts/with space.sql: {WHOLE: [select 1]}
models/marts/customers_v3.sql: {WHOLE: [select 1]}
models/marts/customers.sql: {WHOLE: [select 1]}
models/retired/orders.sql: {WHOLE: [select 1]}
models/orders.sql: {WHOLE: [select 1]}
models/calendar.sql: {WHOLE: [select 1]}
models/countries.sql: {WHOLE: [select 1]}
models/marts/in_python.py:
  WHOLE: ["def model(dbt, session):\n    return dbt.ref('leaf')\n"]
models/marts/more.yml:
  WHOLE:
    - "models: [{name: report, description: New., columns: [{name: id, data_tests: [unique]}]}]"
    - "models: [{name: leaf}]"
    - "sources: [{name: other, tables: [{name: t}]}]"
    - "data_tests: [{name: no_refunds, description: None at all., config: {severity: warn}}]"
    - "analyses: [{name: revenue, description: Money.}]"
models/marts/marts.yml:
  WHOLE: [null]
  PATH: [models/marts.yml]
  One row for each order.:
    - Every order.
    - "\"{{ doc('spare') }} and {{ doc('demo', 'order_id') }}\""
    - "\"{{ doc('nothing') }}\""
    - "\"{{ scale() }}\""
    - "\"{{ target.name }}\""
    - "12"
    - ""
    - "a: b"
  "# MODEL\n":
    - "config: {materialized: view, tags: [a]}\n"
    - "config: {enabled: false}\n"
    - "config: {contract: {enforced: true}}\n"
    - "config: {meta: {team: yaml}, alias: renamed}\n"
    - "meta: {a: 1}\n"
    - "access: private\n"
    - "deprecation_date: 2001-01-01\n"
    - "constraints: [{type: primary_key, columns: [card]}]\n"
    - "data_tests: [{unique: {arguments: {column_name: \"a || b\"}}}]\n"
    - "unknown_key: 1\n"
  "# COLUMN\n":
    - "data_type: bigint\n"
    - "quote: true\n"
    - "config: {tags: [key], meta: {personal: true}}\n"
    - "tags: [key]\n"
    - "meta: {at: 2020-01-01, team: \"{{ var('parent') }}\"}\n"
    - "constraints: [{type: not_null}]\n"
    - "constraints: [{type: nonsense}]\n"
    - "constraints: [{type: foreign_key, to: \"ref('leaf')\", to_columns: [id]}]\n"
    - "tests: [not_null]\n"
    - "unknown_key: 1\n"
  "- unique": ["", "- not_null", "- {unique: {name: named}}", "- {test_name: unique}"]
  "# TESTS":
    - "- not_null"
    - "- unique"
    - "- no_such_test"
    - "- helpers.positive"
    - "- demo.positive"
    - "- 1"
    - "- {not_null: null}"
    - "- {not_null: {config: {where: id > 1, severity: error, tags: [a]}}}"
    - "- {not_null: {config: {enabled: false}}}"
    - "- {not_null: {config: {severity: loud}}}"
    - "- {not_null: {config: {store_failures: true, schema: failed}}}"
    - "- {not_null: {config: {where: \"{{ var('parent') }}\"}}}"
    - "- {not_null: {description: \"{{ doc('spare') }}\"}}"
    - "- {not_null: {name: no_refunds}}"
    - "- {not_null: {severity: warn}}"
    - "- {accepted_values: {arguments: {values: [1, 2.5, true, null, it's], quote: false}}}"
    - "- {accepted_values: {values: [a_value_that_is_long, enough_to_have_the_name, of_this_test_cut_short]}}"
    - "- {accepted_values: {arguments: {values: \"{{ var('kinds') }}\"}}}"
    - "- accepted_values"
    - "- {relationships: {arguments: {to: \"ref('customers', v=1)\", field: id}}}"
    - "- {relationships: {arguments: {to: \"source('shop', 'orders')\", field: id}}}"
    - "- {relationships: {arguments: {to: \"ref('old')\", field: id}}}"
    - "- {relationships: {arguments: {to: \"ref('fresh')\", field: id}}}"
    - "- {relationships: {arguments: {to: \"ref('hidden')\", field: id}}}"
    - "- {positive: {arguments: {least: \"{{ ref('leaf') }}\"}}}"
    - "- {positive: {arguments: {unknown: 1}}}"
    - "- {positive: {arguments: {least: \"{{ scale() }}\"}}}"
    - "- {positive: {arguments: {least: 2020-01-01}}}"
    - "- {positive: {arguments: {least: \"{{ this }}\"}, config: {tags: a, meta: {b: 1}, limit: 5}}}"
    - "- {positive: {config: {where: \"a = 'it''s'\"}}}"
    - "- {positive: {config: {where: 'a = \"b\"'}}}"
    - "- {not_null: {column_name: other}}"
    - "- {positive: {arguments: {model: a}}}"
  "# COLUMNS": ["- name: card", "- name: id", "- {name: Two Words, data_tests: [unique, not_null]}", "- card", "- {name: 1}", "- {name: on}"]
  "latest_version: 2": ["latest_version: 1", "latest_version: 3", "description: People."]
  "{name: email}": ["{name: email, description: Where to write., data_tests: [unique]}", "{name: phone}"]
  "- v: 2": ["- {v: 2, config: {materialized: view}}", "- {v: 2, columns: [{name: more, data_tests: [unique]}]}", ""]
  "access: private": ["access: protected"]
  "{name: old, ": ["{name: old, description: Gone., ", "{name: old, config: {enabled: true}, "]
  "{name: leaf, ": ["{name: leaf, description: Green., ", "{name: by_macro, "]
  "# MODELS": ["- name: report", "- name: orders", "- {name: fresh, columns: [{name: id, data_tests: [unique]}]}", "- {description: Nameless.}"]
  "name: finance,": ["name: sales,"]
  "ref('report')": ["ref('leaf')", "ref('nowhere')", "source('shop', 'orders')"]
  "{id: 1}": ["{id: 2}"]
  "# MARTS": ["# A remark.", "version: 2", "unknown_key: 1", "\t"]
