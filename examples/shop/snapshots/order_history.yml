snapshots:
  - name: order_history
    description: One row for each status that an order has had.
    relation: ref('stg_store__orders')
    config:
      unique_key: order_id
      strategy: check
      check_cols: [order_status]
      hard_deletes: invalidate
