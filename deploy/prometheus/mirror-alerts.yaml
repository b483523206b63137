# An alert for jobs that write a Redis mirror. A job that is down raises those of alerts.yaml.
# After an edit, run: promtool test rules mirror-alerts.test.yaml
groups:
  - name: footfall-mirror
    rules:
      # A copy after a restart of Redis is normal. Allow more time than your largest view's takes.
      - alert: FootfallMirrorNotServing
        expr: min by (job_name, operator_name) (flink_taskmanager_job_task_operator_footfall_mirror_complete) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Readers of {{ $labels.operator_name }} in {{ $labels.job_name }} fall back to HBase"
          description: Their values are right, but slower. `footfall mirror` says why.
