name: shop
version: "1.0.0"
profile: shop
require-dbt-version: [">=1.10.8", "<3.0.0"]

flags:
  send_anonymous_usage_stats: false
  require_generic_test_arguments_property: true

vars:
  free_shipping_from: 50
  shipping_fee: 4.95

# Stands in for a loading tool. It runs before any model, which a seed would not promise.
on-run-start:
  - "{{ load_raw_tables() }}"

models:
  shop:
    staging:
      +materialized: view
    intermediate:
      +materialized: view
    marts:
      +materialized: table
