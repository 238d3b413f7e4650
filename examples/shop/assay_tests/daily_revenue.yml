unit_tests:
  - name: daily_revenue_completes_a_day_on_the_next_run
    description: The first run sees half of 2 March. The second must finish that day, and not count it twice.
    model: daily_revenue
    runs:
      - given:
          - input: ref('orders')
            rows:
              - {customer_id: 1, order_date: 2025-03-01, order_total: 10.00}
              - {customer_id: 1, order_date: 2025-03-02, order_total: 20.00}
      - given:
          - input: ref('orders')
            rows:
              - {customer_id: 1, order_date: 2025-03-01, order_total: 10.00}
              - {customer_id: 1, order_date: 2025-03-02, order_total: 20.00}
              - {customer_id: 2, order_date: 2025-03-02, order_total: 5.50}
              - {customer_id: 2, order_date: 2025-03-03, order_total: 30.00}
    expect:
      same_as_full_refresh: true
      rows:
        - {order_date: 2025-03-01, order_count: 1, booked_revenue: 10.00}
        - {order_date: 2025-03-02, order_count: 2, booked_revenue: 25.50}
        - {order_date: 2025-03-03, order_count: 1, booked_revenue: 30.00}
