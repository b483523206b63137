-- Features for payment risk, over events that arrive as nested JSON.
SET 'pipeline.name' = 'risk';
SET 'table.local-time-zone' = 'Europe/London';

CREATE TABLE payments (
  event_id   STRING,
  user_id    STRING,
  event_type STRING,  -- payment, refund or declined
  event_time TIMESTAMP_LTZ(3),
  device_id  STRING,
  country    STRING,
  amount     DECIMAL(12, 2),
  net        AS CASE event_type WHEN 'payment' THEN amount WHEN 'refund' THEN -amount END
) WITH (
  'connector' = 'footfall',
  'topic' = 'payments',
  'format' = 'json',
  'fields.event_id' = 'id',
  'fields.user_id' = 'user.id',
  'fields.event_type' = 'type',
  'fields.event_time' = 'at',
  'fields.device_id' = 'user.device'
);

CREATE VIEW payer_profile AS
SELECT
  user_id,
  SUM(net) FILTER (WHERE event_time >= AGO('30d', '1d'))                               AS net_30d,
  COUNT(*) FILTER (WHERE event_type = 'declined' AND event_time >= AGO('10m'))         AS declines_10m,
  VALUE_COUNTS(country) FILTER (WHERE event_time >= AGO('24h', '1h'))                  AS countries_24h,
  MEDIAN(amount) FILTER (WHERE event_type = 'payment' AND event_time >= AGO('90d', '1d')) AS usual_amount_90d,
  MIN(event_time)                                                                      AS first_seen_at
FROM payments
GROUP BY user_id;

CREATE VIEW device_profile AS
SELECT
  device_id,
  COUNT(DISTINCT user_id) FILTER (WHERE event_time >= AGO('24h', '1h'))     AS users_24h,
  COUNT(DISTINCT user_id) FILTER (WHERE event_time >= AGO('24h', '1h')) > 1 AS is_shared
FROM payments
GROUP BY device_id;
