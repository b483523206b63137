# Run with: promtool test rules request-log-alerts.test.yaml
rule_files: [request-log-alerts.yaml]
evaluation_interval: 1m

tests:
  - name: lasting drops raise the alert, and a short burst does not
    interval: 1m
    input_series:
      - {values: 0+5x60, series: 'footfall_request_log_dropped_total{job="serve",reason="kafka_error"}'}
      - {values: 0x55 900x5, series: 'footfall_request_log_dropped_total{job="serve",reason="queue_full"}'}
    promql_expr_test:
      - expr: count by (reason) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - {value: 1, labels: '{reason="kafka_error"}'}
