name: assay
version: "0.2.0"
require-dbt-version: [">=1.10.0", "<3.0.0"]
macro-paths: [macros]
