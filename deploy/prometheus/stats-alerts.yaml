# Alerts on the feature statistics of `footfall serve`. Scrape its /metrics with a token that has "statistics": true.
# The times suit the default footfall.stats.interval of 15m. After an edit, run: promtool test rules stats-alerts.test.yaml
groups:
  - name: footfall-stats
    rules:
      # Each server takes its own samples. Half of the servers must agree, in two samples running.
      - alert: FootfallFeatureDrifted
        expr: avg by (job, view, feature) (footfall_feature_drifted) >= 0.5
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.feature }} of {{ $labels.view }} has drifted from its baseline"
          description: "`footfall stats` and the web page say how. Check the producers of the fields that it reads."

      # This needs no baseline, and outlasts a fault that has become yesterday's normal.
      - alert: FootfallFeatureTurnedNull
        expr: >-
          avg by (job, view, feature) (footfall_feature_null_ratio)
          - avg by (job, view, feature) (footfall_feature_null_ratio offset 7d) > 0.2
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.feature }} of {{ $labels.view }} is NULL far more often than a week ago"
          description: A producer may have renamed or dropped a field.

      - alert: FootfallFeatureDamaged
        expr: max by (job, view, feature) (max_over_time(footfall_feature_unreadable_ratio[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Some cells of {{ $labels.feature }} in {{ $labels.view }} cannot be read"
          description: Something else wrote them. Run `footfall verify --all --repair`.

      - alert: FootfallStatsOld
        expr: time() - max by (job, view) (footfall_stats_sampled_timestamp_seconds) > 3600
        labels: {severity: warning}
        annotations:
          summary: "No server has sampled {{ $labels.view }} for {{ $value | humanizeDuration }}"
          description: Its drift is not being checked. `footfall stats` shows the cause.

      - alert: FootfallNoBaseline
        expr: max by (job, view) (footfall_stats_has_baseline == 0 and footfall_stats_sampled_rows >= 30)
        for: 26h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.view }} has no baseline, so its drift is not being checked"
          description: No summary is saved while the job is behind, nor by a server that may only read HBase. For that, schedule `footfall stats --save`.
