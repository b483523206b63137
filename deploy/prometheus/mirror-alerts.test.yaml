# Tests of the mirror's alert. Run them with: promtool test rules mirror-alerts.test.yaml
rule_files: [mirror-alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a short copy raises nothing
    interval: 1m
    input_series:
      - {values: 1x20 0x9 1x29, series: 'flink_taskmanager_job_task_operator_footfall_mirror_complete{job_name="footfall_a",operator_name="users"}'}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 1h, exp_samples: []}

  - name: one subtask that stays behind raises the alert for its view
    interval: 1m
    input_series:
      - {values: 1x60, series: 'flink_taskmanager_job_task_operator_footfall_mirror_complete{job_name="footfall_a",operator_name="users",subtask_index="0"}'}
      - {values: 1x30 0x29, series: 'flink_taskmanager_job_task_operator_footfall_mirror_complete{job_name="footfall_a",operator_name="users",subtask_index="1"}'}
      - {values: 1x60, series: 'flink_taskmanager_job_task_operator_footfall_mirror_complete{job_name="footfall_a",operator_name="items",subtask_index="0"}'}
    promql_expr_test:
      - expr: count by (alertname, operator_name) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - {value: 1, labels: '{alertname="FootfallMirrorNotServing",operator_name="users"}'}
