macros:
  - name: include_ref
    description: One CTE that selects from a model, and a comma.
    arguments:
      - name: model
        type: string
        description: The model's name.
      - name: where_statement
        type: string
        description: A filter, with or without a leading `where`.
      - name: alias
        type: string
        description: The CTE's name. By default, the table's.
      - name: columns
        type: any
        description: The columns to select. By default, all.
      - name: last
        type: bool
        description: Leaves out the comma after the CTE.
      - name: package
        type: string
        description: The model's package.
      - name: version
        type: any
        description: The model's version.
      - name: where
        type: string
        description: A second name for `where_statement`.
      - name: source
        type: string
        description: A second name for `model`.

  - name: include
    description: A second name for `include_ref`.

  - name: include_source
    description: One CTE that selects from a source table, and a comma. `source` is a second name for `model`.
    arguments:
      - name: schema
        type: string
        description: The source's name.
      - name: model
        type: string
        description: The table's name.
      - name: where_statement
        type: string
        description: A filter, with or without a leading `where`.
      - name: alias
        type: string
        description: The CTE's name. By default, the table's.
      - name: columns
        type: any
        description: The columns to select. By default, all.
      - name: last
        type: bool
        description: Leaves out the comma after the CTE.
      - name: where
        type: string
        description: A second name for `where_statement`.

  - name: import
    description: Writes `with` and one CTE for each keyword, whose value is a relation or a mapping of `from` and `where`.
    arguments:
      - name: import_options
        type: any
        description: A mapping. Set its `recursive` to true for `with recursive`.

  - name: incremental_filter
    description: A predicate for the rows that an incremental model should read.
    arguments:
      - name: column
        type: string
        description: A column that both the input and the model have.
      - name: first_load
        type: string
        description: The predicate for a first run or a full refresh. By default, every row.
      - name: lookback
        type: any
        description: How far before the greatest stored value to start, such as `3 days`, or `100` for a number.

  - name: custom_ref
    description: A `ref()` that reads a fixture when the variable `assay_seed_tests` is true.
    arguments:
      - name: model
        type: string
        description: The model that is normally read.
      - name: test_input
        type: string
        description: The seed or model that stands in for it.
