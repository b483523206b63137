-- The pipeline behind the savepoints in this folder. Its windows are long, so they outlast the tests.
SET 'pipeline.name' = 'sample';
SET 'table.local-time-zone' = 'Asia/Shanghai';

CREATE TABLE behavior (
  event_id STRING, user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3),
  product_id STRING, price DECIMAL(8, 2)
) WITH ('connector' = 'footfall', 'topic' = 'sample', 'format' = 'csv', 'csv.header' = 'false');

CREATE VIEW user_profile AS
SELECT
  user_id,
  COUNT(*) AS events,
  SUM(price) FILTER (WHERE event_type = 'buy' AND event_time >= AGO('20000d', '1d')) AS spend,
  COUNT(DISTINCT product_id) FILTER (WHERE event_time >= AGO('20000d', '1h')) AS products,
  LAST_N(product_id, 2) AS last_two,
  SESSION_COUNT(event_time, '30m') FILTER (WHERE event_time >= AGO('20000d')) AS sessions,
  MEDIAN(CAST(price AS DOUBLE)) FILTER (WHERE event_time >= AGO('20000d', '1d')) AS median_price
FROM behavior
GROUP BY user_id;

CREATE VIEW user_product AS
SELECT user_id, product_id, COUNT(*) AS n FROM behavior GROUP BY user_id, product_id;
