# Alerts for every Footfall job that Prometheus scrapes. The thresholds are starting points.
# After an edit, run: promtool test rules alerts.test.yaml
groups:
  - name: footfall
    rules:
      - alert: FootfallNoMetrics
        expr: absent(flink_taskmanager_job_task_operator_footfall_lag_records)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Footfall job reports metrics
          description: Either none runs, or Prometheus does not scrape its TaskManagers.

      - alert: FootfallJobDown
        expr: >-
          max by (job_name) (max_over_time(flink_taskmanager_job_task_operator_footfall_lag_records[1d]))
          unless max by (job_name) (flink_taskmanager_job_task_operator_footfall_lag_records)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job_name }} ran within the last day, and has no running task now"
          description: Its features neither change nor decay. If it was stopped on purpose, silence this for a day.

      - alert: FootfallRestarting
        expr: sum by (job_name) (increase(flink_jobmanager_job_numRestarts{job_name=~"footfall.+"}[15m])) > 3
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job_name }} keeps restarting"
          description: The cause is under Exceptions in Flink's web UI.

      - alert: FootfallNoCheckpoints
        expr: sum by (job_name) (increase(flink_jobmanager_job_numberOfCompletedCheckpoints{job_name=~"footfall.+"}[10m])) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job_name }} completes no checkpoints"
          description: A checkpoint waits for HBase to acknowledge every write. Check HBase, then the checkpoint storage.

      - alert: FootfallLagging
        expr: sum by (job_name) (flink_taskmanager_job_task_operator_footfall_lag_records) > 100000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} is {{ $value | humanize }} records behind its topic"
          description: If the write buffers are full, HBase is the limit. Otherwise raise the parallelism.

      - alert: FootfallClockBehind
        expr: max by (job_name) (flink_taskmanager_job_task_operator_footfall_clock_lag_ms) / 1000 > 120
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The windows of {{ $labels.job_name }} end {{ $value | humanizeDuration }} ago"
          description: The job has a backlog, cannot reach Kafka, or waits for a producer's open transaction.

      # Flink's histogram keeps its last samples indefinitely, so the rule ignores one that gets no new samples.
      - alert: FootfallStale
        expr: >-
          max by (job_name) (
            flink_taskmanager_job_task_operator_footfall_freshness_ms{quantile="0.99"}
            and ignoring (quantile) rate(flink_taskmanager_job_task_operator_footfall_freshness_ms_count[5m]) > 0
          ) > 10000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Events of {{ $labels.job_name }} take over 10 s to reach their profiles"
          description: Look at the lag and at HBase's write latency.

      - alert: FootfallNoEvents
        expr: sum by (job_name) (rate(flink_taskmanager_job_task_operator_footfall_outcome_records{outcome="read"}[10m])) == 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} has read nothing for half an hour"
          description: Its windows are emptying. Check the producers and the brokers.

      - alert: FootfallRejecting
        expr: >-
          sum by (job_name) (rate(flink_taskmanager_job_task_operator_footfall_outcome_records{outcome=~"rejected_.+"}[10m]))
          / sum by (job_name) (rate(flink_taskmanager_job_task_operator_footfall_outcome_records{outcome="read"}[10m]))
          > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} rejects {{ $value | humanizePercentage }} of its records"
          description: The dead-letter topic has each record with its reason.

      - alert: FootfallRetryingWrites
        expr: sum by (job_name) (rate(flink_taskmanager_job_task_operator_footfall_rows_retried[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "HBase keeps failing writes of {{ $labels.job_name }}"
          description: Nothing is lost. The job restarts when a write has failed for footfall.write.timeout.

      # A sink applies backpressure when its buffer reaches 16 MiB.
      - alert: FootfallBufferFull
        expr: max by (job_name) (avg_over_time(flink_taskmanager_job_task_operator_footfall_buffered_bytes[5m])) > 12 * 1024 * 1024
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} waits for HBase"
          description: Check the region servers, and footfall.write.rows-per-second.

      - alert: FootfallLosingValues
        expr: >-
          sum by (job_name) (increase(flink_taskmanager_job_task_operator_footfall_nulled_values[15m])) > 0
          or sum by (job_name) (increase(flink_taskmanager_job_task_operator_footfall_oversized_writes[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} could not store some values"
          description: An expression over aggregates threw, a model gave no score, or a value or a key is past its size limit.

      - alert: FootfallLeavingOut
        expr: sum by (job_name) (increase(flink_taskmanager_job_task_operator_footfall_left_out_records[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} leaves records out of some features"
          description: An expression of a view threw, or a key is too long. `footfall status` shows an example.

      - alert: FootfallFillStalled
        expr: >-
          sum by (job_name) (flink_taskmanager_job_task_operator_footfall_history_parts_left) > 0
          and sum by (job_name) (rate(flink_taskmanager_job_task_operator_footfall_history_rows_read[5m])) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The history fill of {{ $labels.job_name }} makes no progress"
          description: New features stay incomplete until it ends. Check that the events' table can be scanned.
