-- Features for "will this user buy in the next 24 hours?", over Alibaba's UserBehavior log. See taobao.py.
SET 'pipeline.name' = 'taobao';
SET 'table.local-time-zone' = 'Asia/Shanghai';

CREATE TABLE behavior (
  user_id STRING, product_id STRING, category_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3)
) WITH ('connector' = 'footfall', 'topic' = 'taobao', 'format' = 'csv', 'csv.header' = 'false');

CREATE TEMPORARY VIEW habits AS
SELECT
  user_id,
  COUNT(*) FILTER (WHERE event_type = 'pv'   AND event_time >= AGO('1h', '1m'))  AS views_1h,
  COUNT(*) FILTER (WHERE event_type = 'pv'   AND event_time >= AGO('24h', '1h')) AS views_24h,
  COUNT(*) FILTER (WHERE event_type = 'cart' AND event_time >= AGO('24h', '1h')) AS carts_24h,
  COUNT(*) FILTER (WHERE event_type = 'fav'  AND event_time >= AGO('24h', '1h')) AS favourites_24h,
  COUNT(*) FILTER (WHERE event_type = 'buy'  AND event_time >= AGO('24h', '1h')) AS orders_24h,
  COUNT(*) FILTER (WHERE event_type = 'buy'  AND event_time >= AGO('7d', '1h'))  AS orders_7d,
  COUNT(DISTINCT category_id) FILTER (WHERE event_time >= AGO('3d', '1h'))       AS categories_3d,
  SESSION_COUNT(event_time, '30m') FILTER (WHERE event_time >= AGO('3d', '1h'))  AS sessions_3d
FROM behavior
GROUP BY user_id;

CREATE VIEW user_profile AS SELECT * FROM habits;
