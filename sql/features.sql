-- A shop's default features. Check them with: bin/footfall check --sql sql/features.sql

CREATE TABLE behavior (
  event_id    STRING,  -- an id that a user repeats counts only once
  user_id     STRING,
  event_type  STRING,  -- pv (page view), cart, fav or buy
  event_time  TIMESTAMP_LTZ(3),
  product_id  STRING,
  category_id STRING,
  price       DOUBLE
) WITH ('connector' = 'footfall', 'topic' = 'user_behavior', 'format' = 'json');

-- AGO('7d', '1h') is seven days ago, rounded down to the hour; AGO('10s') is not rounded.
CREATE TEMPORARY VIEW activity AS
SELECT
  user_id,

  -- Browsing
  COUNT(*) FILTER (WHERE event_type = 'pv'   AND event_time >= AGO('10s'))       AS pv_cnt_10s,
  COUNT(*) FILTER (WHERE event_type = 'pv'   AND event_time >= AGO('1h', '1m'))  AS pv_cnt_1h,
  COUNT(*) FILTER (WHERE event_type = 'pv'   AND event_time >= AGO('24h', '1h')) AS pv_cnt_24h,
  COUNT(*) FILTER (WHERE event_type = 'pv'   AND event_time >= AGO('7d', '1h'))  AS pv_cnt_7d,
  COUNT(*) FILTER (WHERE event_type = 'cart' AND event_time >= AGO('7d', '1h'))  AS cart_cnt_7d,
  COUNT(*) FILTER (WHERE event_type = 'fav'  AND event_time >= AGO('7d', '1h'))  AS fav_cnt_7d,
  COUNT(DISTINCT category_id) FILTER (WHERE event_time >= AGO('7d', '1h'))       AS categories_7d,
  MAX(event_time)             FILTER (WHERE event_time >= AGO('30d', '1d'))      AS last_seen_at,

  -- Orders
  COUNT(*)   FILTER (WHERE event_type = 'buy' AND event_time >= AGO('30d', '1d')) AS order_cnt_30d,
  SUM(price) FILTER (WHERE event_type = 'buy' AND event_time >= AGO('30d', '1d')) AS spend_30d,
  AVG(price) FILTER (WHERE event_type = 'buy' AND event_time >= AGO('90d', '1d')) AS avg_price_90d,
  MIN(price) FILTER (WHERE event_type = 'buy' AND event_time >= AGO('90d', '1d')) AS min_price_90d,
  MAX(price) FILTER (WHERE event_type = 'buy' AND event_time >= AGO('90d', '1d')) AS max_price_90d,

  -- Orders per page view; NULL if there are no page views
  CAST(COUNT(*) FILTER (WHERE event_type = 'buy' AND event_time >= AGO('30d', '1d')) AS DOUBLE)
    / NULLIF(COUNT(*) FILTER (WHERE event_type = 'pv' AND event_time >= AGO('30d', '1d')), 0)
    AS `model:conversion_30d`
FROM behavior
GROUP BY user_id;

-- The models are examples, trained on generated traffic by models/train.py.
CREATE VIEW user_profile AS
SELECT
  *,
  PREDICT('models/risk.onnx', pv_cnt_7d, cart_cnt_7d, order_cnt_30d, spend_30d) AS `model:risk_score`,
  PREDICT('models/ctr.onnx', pv_cnt_24h, pv_cnt_7d, cart_cnt_7d, order_cnt_30d) AS `model:ctr_pred`
FROM activity;
