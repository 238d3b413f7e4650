unit_tests:
  - name: order_history_keeps_each_status
    description: Order 1 is fulfilled, order 2 is deleted, and only the subtotal of order 3 changes.
    model: order_history
    runs:
      - now: 2025-03-01 06:00:00
        given:
          - input: ref('stg_store__orders')
            rows:
              - {order_id: 1, order_status: open}
              - {order_id: 2, order_status: open}
              - {order_id: 3, order_status: open, subtotal: 20}
      - now: 2025-03-02 06:00:00
        given:
          - input: ref('stg_store__orders')
            rows:
              - {order_id: 1, order_status: fulfilled}
              - {order_id: 3, order_status: open, subtotal: 25}
    expect:
      format: csv
      rows: |
        order_id,order_status,dbt_valid_from,dbt_valid_to
        1,open,2025-03-01 06:00:00,2025-03-02 06:00:00
        1,fulfilled,2025-03-02 06:00:00,
        2,open,2025-03-01 06:00:00,2025-03-02 06:00:00
        3,open,2025-03-01 06:00:00,
