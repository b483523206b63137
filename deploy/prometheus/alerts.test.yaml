# Tests of the alert rules. Run them with: promtool test rules alerts.test.yaml
rule_files: [alerts.yaml, request-log-alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a healthy job raises nothing, even with an old slow sample, nor does another's job
    interval: 1m
    input_series:
      - {values: 0+6x60, series: 'flink_jobmanager_job_numberOfCompletedCheckpoints{job_name="footfall_a"}'}
      - {values: 0x30 1x29, series: 'flink_jobmanager_job_numRestarts{job_name="footfall_a"}'}
      - {values: 0+1x60, series: 'flink_jobmanager_job_numRestarts{job_name="billing"}'}
      - {values: 50x60, series: 'flink_taskmanager_job_task_operator_footfall_lag_records{job_name="footfall_a"}'}
      - {values: 300x60, series: 'flink_taskmanager_job_task_operator_footfall_clock_lag_ms{job_name="footfall_a"}'}
      - {values: 3x60, series: 'flink_taskmanager_job_task_operator_footfall_left_out_records{job_name="footfall_a"}'}
      - {values: 0+1000x60, series: 'flink_taskmanager_job_task_operator_footfall_outcome_records{job_name="footfall_a",outcome="read"}'}
      - {values: 0+5x60, series: 'flink_taskmanager_job_task_operator_footfall_outcome_records{job_name="footfall_a",outcome="rejected_malformed"}'}
      - {values: 60000x60, series: 'flink_taskmanager_job_task_operator_footfall_freshness_ms{job_name="footfall_a",quantile="0.99"}'}
      - {values: 9x60, series: 'flink_taskmanager_job_task_operator_footfall_freshness_ms_count{job_name="footfall_a"}'}
      - {values: 4x60, series: 'flink_taskmanager_job_task_operator_footfall_history_parts_left{job_name="footfall_a"}'}
      - {values: 0+1000x60, series: 'flink_taskmanager_job_task_operator_footfall_history_rows_read{job_name="footfall_a"}'}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 1h, exp_samples: []}

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {values: 7x60, series: 'flink_jobmanager_job_numberOfCompletedCheckpoints{job_name="footfall_a"}'}
      - {values: 0+1x60, series: 'flink_jobmanager_job_numRestarts{job_name="footfall_a"}'}
      - {values: 200000x60, series: 'flink_taskmanager_job_task_operator_footfall_lag_records{job_name="footfall_a"}'}
      - {values: 0+60000x60, series: 'flink_taskmanager_job_task_operator_footfall_clock_lag_ms{job_name="footfall_a"}'}
      - {values: 0x55 1x4, series: 'flink_taskmanager_job_task_operator_footfall_left_out_records{job_name="footfall_a"}'}
      - {values: 0x20 stale, series: 'flink_taskmanager_job_task_operator_footfall_lag_records{job_name="footfall_gone"}'}
      - {values: 8x60, series: 'flink_taskmanager_job_task_operator_footfall_outcome_records{job_name="footfall_quiet",outcome="read"}'}
      - {values: 0+1000x60, series: 'flink_taskmanager_job_task_operator_footfall_outcome_records{job_name="footfall_a",outcome="read"}'}
      - {values: 0+20x60, series: 'flink_taskmanager_job_task_operator_footfall_outcome_records{job_name="footfall_a",outcome="rejected_malformed"}'}
      - {values: 60000x60, series: 'flink_taskmanager_job_task_operator_footfall_freshness_ms{job_name="footfall_a",quantile="0.99"}'}
      - {values: 0+9x60, series: 'flink_taskmanager_job_task_operator_footfall_freshness_ms_count{job_name="footfall_a"}'}
      - {values: 0+9x60, series: 'flink_taskmanager_job_task_operator_footfall_rows_retried{job_name="footfall_a"}'}
      - {values: 16000000x60, series: 'flink_taskmanager_job_task_operator_footfall_buffered_bytes{job_name="footfall_a"}'}
      - {values: 0x55 1x4, series: 'flink_taskmanager_job_task_operator_footfall_nulled_values{job_name="footfall_a"}'}
      - {values: 0x55 1x4, series: 'flink_taskmanager_job_task_operator_footfall_oversized_writes{job_name="footfall_b"}'}
      - {values: 4x60, series: 'flink_taskmanager_job_task_operator_footfall_history_parts_left{job_name="footfall_a"}'}
      - {values: 900x60, series: 'flink_taskmanager_job_task_operator_footfall_history_rows_read{job_name="footfall_a"}'}
    promql_expr_test:
      - expr: count by (alertname, job_name) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - {value: 1, labels: '{alertname="FootfallJobDown",job_name="footfall_gone"}'}
          - {value: 1, labels: '{alertname="FootfallRestarting",job_name="footfall_a"}'}
          - {value: 1, labels: '{alertname="FootfallNoCheckpoints",job_name="footfall_a"}'}
          - {value: 1, labels: '{alertname="FootfallLagging",job_name="footfall_a"}'}
          - {value: 1, labels: '{alertname="FootfallClockBehind",job_name="footfall_a"}'}
          - {value: 1, labels: '{alertname="FootfallStale",job_name="footfall_a"}'}
          - {value: 1, labels: '{alertname="FootfallNoEvents",job_name="footfall_quiet"}'}
          - {value: 1, labels: '{alertname="FootfallRejecting",job_name="footfall_a"}'}
          - {value: 1, labels: '{alertname="FootfallRetryingWrites",job_name="footfall_a"}'}
          - {value: 1, labels: '{alertname="FootfallBufferFull",job_name="footfall_a"}'}
          - {value: 1, labels: '{alertname="FootfallLosingValues",job_name="footfall_a"}'}
          - {value: 1, labels: '{alertname="FootfallLosingValues",job_name="footfall_b"}'}
          - {value: 1, labels: '{alertname="FootfallLeavingOut",job_name="footfall_a"}'}
          - {value: 1, labels: '{alertname="FootfallFillStalled",job_name="footfall_a"}'}

  - name: silence is an alert
    interval: 1m
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {value: 1, labels: '{alertname="FootfallNoMetrics"}'}

  - name: lasting drops raise the alert, and a short burst does not
    interval: 1m
    input_series:
      - {values: 0+5x60, series: 'footfall_request_log_dropped_total{job="serve",reason="kafka_error"}'}
      - {values: 0x55 900x5, series: 'footfall_request_log_dropped_total{job="serve",reason="queue_full"}'}
    promql_expr_test:
      - expr: count by (reason) (ALERTS{alertstate="firing",job="serve"})
        eval_time: 1h
        exp_samples:
          - {value: 1, labels: '{reason="kafka_error"}'}
