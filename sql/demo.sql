-- What `footfall demo` runs: the features of features.sql, and then a request view that ranks products.
-- Check it with: bin/footfall check --sql sql/demo.sql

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

CREATE VIEW product_profile AS
SELECT
  product_id,
  LAST_VALUE(category_id)                   AS category_id,
  COUNT(*) FILTER (WHERE event_type = 'pv') AS pv_cnt_30d
FROM behavior
WHERE event_time >= AGO('30d', '1d')
GROUP BY product_id;

CREATE VIEW user_category_profile AS
SELECT user_id, category_id, COUNT(*) AS events_30d, MAX(event_time) AS last_seen_at
FROM behavior
WHERE event_time >= AGO('30d', '1d')
GROUP BY user_id, category_id;

-- The page takes its candidates from a user's rows in this view.
CREATE VIEW user_product_profile AS
SELECT user_id, product_id, COUNT(*) AS events_30d
FROM behavior
WHERE event_time >= AGO('30d', '1d')
GROUP BY user_id, product_id;

-- What a caller sends: one user as the context, and a row for each product.
CREATE TABLE candidate (user_id STRING NOT NULL, product_id STRING NOT NULL)
WITH ('connector' = 'footfall-request');

-- Which product will the user view next? The model is an example, trained on generated traffic by
-- models/train_ranking.py.
CREATE VIEW ranking AS
WITH inputs AS (
  SELECT
    p.category_id,
    COALESCE(c.last_seen_at >= u.last_seen_at, FALSE) AS in_last_category,
    u.pv_cnt_7d                                       AS user_views,
    p.pv_cnt_30d                                      AS product_views,
    COALESCE(c.events_30d, 0)                         AS user_category_events,
    s.events_30d                                      AS user_product_events
  FROM candidate AS r
  LEFT JOIN user_profile          AS u ON u.user_id = r.user_id
  LEFT JOIN product_profile       AS p ON p.product_id = r.product_id
  LEFT JOIN user_category_profile AS c ON c.user_id = r.user_id AND c.category_id = p.category_id
  LEFT JOIN user_product_profile  AS s ON s.user_id = r.user_id AND s.product_id = r.product_id
)
SELECT
  *,
  PREDICT('models/ranking.onnx', in_last_category, user_views, product_views, user_category_events, user_product_events) AS score
FROM inputs;
