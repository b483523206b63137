-- The sixteen features in stock Flink SQL. A query may have only one OVER window, so four are
-- chained; each passes on only what is still needed. These windows are exact at each event, but a
-- value changes only when its user acts again.
WITH
numbered AS (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id, event_id ORDER BY arrival) AS copy_number
  FROM behavior),
first_copies AS (
  SELECT * FROM numbered WHERE copy_number = 1),
flagged AS (
  SELECT user_id, ts, event_time, category_id, price,
    IF(event_type = 'pv', 1, 0) AS pv,
    IF(event_type = 'cart', 1, 0) AS cart,
    IF(event_type = 'buy', 1, 0) AS buy,
    CASE WHEN event_type = 'buy' THEN price END AS paid
  FROM first_copies),
last_1h AS (
  SELECT *,
    SUM(pv) OVER w AS pv_cnt_1h
  FROM flagged
  WINDOW w AS (PARTITION BY user_id ORDER BY ts RANGE BETWEEN INTERVAL '1' HOUR PRECEDING AND CURRENT ROW)),
last_24h AS (
  SELECT *,
    SUM(pv) OVER w AS pv_cnt_24h,
    SUM(cart) OVER w AS cart_cnt_24h,
    COUNT(DISTINCT category_id) OVER w AS categories_24h
  FROM last_1h
  WINDOW w AS (PARTITION BY user_id ORDER BY ts RANGE BETWEEN INTERVAL '1' DAY PRECEDING AND CURRENT ROW)),
last_7d AS (
  SELECT *,
    SUM(pv) OVER w AS pv_cnt_7d,
    SUM(cart) OVER w AS cart_cnt_7d,
    SUM(buy) OVER w AS order_cnt_7d,
    SUM(paid) OVER w AS spend_7d,
    AVG(paid) OVER w AS avg_price_7d,
    MAX(price) OVER w AS max_price_7d,
    COUNT(DISTINCT category_id) OVER w AS categories_7d
  FROM last_24h
  WINDOW w AS (PARTITION BY user_id ORDER BY ts RANGE BETWEEN INTERVAL '7' DAY PRECEDING AND CURRENT ROW)),
last_30d AS (
  SELECT *,
    SUM(pv) OVER w AS pv_cnt_30d,
    SUM(buy) OVER w AS order_cnt_30d,
    SUM(paid) OVER w AS spend_30d,
    AVG(paid) OVER w AS avg_price_30d
  FROM last_7d
  WINDOW w AS (PARTITION BY user_id ORDER BY ts RANGE BETWEEN INTERVAL '30' DAY PRECEDING AND CURRENT ROW))
SELECT user_id,
  pv_cnt_1h, pv_cnt_24h, pv_cnt_7d, pv_cnt_30d, cart_cnt_24h,
  cart_cnt_7d, order_cnt_7d, order_cnt_30d, spend_7d, spend_30d,
  avg_price_7d, avg_price_30d, max_price_7d, categories_24h, categories_7d,
  event_time AS last_seen_at
FROM last_30d
