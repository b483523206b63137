# Tests of the alerts on statistics. They span a week, so the rules are evaluated less often.
rule_files: [stats-alerts.yaml]
evaluation_interval: 5m

tests:
  - name: one odd sample, one odd server, a steady share of NULLs and an empty view raise nothing
    interval: 1m
    input_series:
      - {values: 0x20 1x14 0x1600, series: 'footfall_feature_drifted{view="v",feature="once",instance="a"}'}
      - {values: 1x1630, series: 'footfall_feature_drifted{view="v",feature="odd",instance="a"}'}
      - {values: 0x1630, series: 'footfall_feature_drifted{view="v",feature="odd",instance="b"}'}
      - {values: 0x1630, series: 'footfall_feature_drifted{view="v",feature="odd",instance="c"}'}
      - {values: 0.9x10300, series: 'footfall_feature_null_ratio{view="v",feature="sparse"}'}
      - {values: 0x1630, series: 'footfall_feature_unreadable_ratio{view="v",feature="sparse"}'}
      - {values: 0+60x1630, series: 'footfall_stats_sampled_timestamp_seconds{view="v"}'}
      - {values: 0x1440 1x190, series: 'footfall_stats_has_baseline{view="v"}'}
      - {values: 500x1630, series: 'footfall_stats_sampled_rows{view="v"}'}
      - {values: 0x1630, series: 'footfall_stats_has_baseline{view="empty"}'}
      - {values: 0x1630, series: 'footfall_stats_sampled_rows{view="empty"}'}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing",view!=""}[8d])', eval_time: 171h, exp_samples: []}

  - name: each fault of a feature raises its alert
    interval: 5m
    input_series:
      - {values: 1x2060, series: 'footfall_feature_drifted{view="v",feature="spend"}'}
      - {values: 0.1x2000 0.6x60, series: 'footfall_feature_null_ratio{view="v",feature="price"}'}
      - {values: 0x2045 0.001x2 0x12, series: 'footfall_feature_unreadable_ratio{view="v",feature="score"}'}
      - {values: 60x2060, series: 'footfall_stats_sampled_timestamp_seconds{view="v"}'}
      - {values: 0x2060, series: 'footfall_stats_has_baseline{view="v"}'}
      - {values: 500x2060, series: 'footfall_stats_sampled_rows{view="v"}'}
    promql_expr_test:
      - expr: count by (alertname, feature) (ALERTS{alertstate="firing",view="v"})
        eval_time: 171h
        exp_samples:
          - {value: 1, labels: '{alertname="FootfallFeatureDrifted",feature="spend"}'}
          - {value: 1, labels: '{alertname="FootfallFeatureTurnedNull",feature="price"}'}
          - {value: 1, labels: '{alertname="FootfallFeatureDamaged",feature="score"}'}
          - {value: 1, labels: '{alertname="FootfallStatsOld"}'}
          - {value: 1, labels: '{alertname="FootfallNoBaseline"}'}
