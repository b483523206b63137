-- A topic and a pipeline of its own keep the example apart from a running demo.
SET 'pipeline.name' = 'python_example';

CREATE TABLE behavior (
  user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), price DOUBLE
) WITH ('connector' = 'footfall', 'topic' = 'python_example', 'format' = 'json');

CREATE VIEW user_profile AS
SELECT user_id,
  COUNT(*) AS events,
  COUNT(*) FILTER (WHERE event_type = 'cart' AND event_time >= AGO('14d', '1d')) AS carts_14d,
  COALESCE(SUM(price) FILTER (WHERE event_type = 'buy'), 0) AS spend
FROM behavior
GROUP BY user_id;
