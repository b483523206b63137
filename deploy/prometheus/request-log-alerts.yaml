# An alert on the request log of `footfall serve`. Scrape the server's /metrics.
# After an edit, run: promtool test rules alerts.test.yaml
groups:
  - name: footfall-request-log
    rules:
      - alert: FootfallRequestLogDropping
        expr: sum by (job, reason) (rate(footfall_request_log_dropped_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} drops requests from its log: {{ $labels.reason }}"
          description: Requests are still answered, but `footfall skew` cannot check them. The server's output has Kafka's error.
