-- Features for a recommender: what a user did lately, what they like, and what is popular now.
SET 'pipeline.name' = 'recommendation';

CREATE TABLE behavior (
  user_id     STRING,
  event_type  STRING,
  event_time  TIMESTAMP_LTZ(3),
  product_id  STRING,
  category_id STRING
) WITH ('connector' = 'footfall', 'topic' = 'user_behavior', 'format' = 'json');

CREATE VIEW user_profile AS
SELECT
  user_id,
  LAST_N(CAST(ROW(product_id, event_type) AS ROW<product STRING, action STRING>), 50)
    FILTER (WHERE event_time >= AGO('7d', '1h'))                               AS recent_actions,
  MOST_FREQUENT(category_id, 3) FILTER (WHERE event_time >= AGO('30d', '1d'))  AS top_categories_30d,
  SESSION_COUNT(event_time, '30m') FILTER (WHERE event_time >= AGO('7d', '1h')) AS sessions_7d,
  COUNT(*) FILTER (WHERE event_time >= AGO('1d', '1d') AND event_time < TODAY()) AS events_yesterday
FROM behavior
GROUP BY user_id;

-- A user's interest in a category. The weight of an event halves every three days.
CREATE VIEW user_category_profile AS
SELECT
  user_id,
  category_id,
  DECAYED_SUM(CASE event_type WHEN 'buy' THEN 8 WHEN 'cart' THEN 4 ELSE 1 END, '3d', '1d') AS affinity
FROM behavior
WHERE event_time >= AGO('30d', '1d')
GROUP BY user_id, category_id;

CREATE VIEW product_profile AS
WITH last_hour AS (
  SELECT
    product_id,
    COUNT(*) FILTER (WHERE event_type = 'pv')  AS pv_cnt,
    COUNT(*) FILTER (WHERE event_type = 'buy') AS orders
  FROM behavior
  WHERE event_time >= AGO('1h', '5m')
  GROUP BY product_id
)
SELECT product_id, pv_cnt AS pv_cnt_1h, CAST(orders + 1 AS DOUBLE) / (pv_cnt + 19) AS `model:conversion_1h`
FROM last_hour;
