-- The definitions that docs/tutorial.md starts with.

SET 'pipeline.name' = 'tutorial';

CREATE TABLE shop_events (
  event_id   STRING,
  event_time TIMESTAMP_LTZ(3),
  user_id    STRING,
  event_type STRING,  -- view, cart or buy
  product_id INT,
  category   STRING,
  price      DECIMAL(10, 2)
) WITH (
  'connector' = 'footfall', 'topic' = 'shop_events', 'format' = 'csv',
  'fields.event_time' = 'timestamp',
  'fields.user_id' = 'customer_id',
  'fields.event_type' = 'action'
);

CREATE VIEW customers AS
SELECT
  user_id,
  COUNT(*)   FILTER (WHERE event_type = 'buy' AND event_time >= AGO('7d', '1h')) AS orders_7d,
  COUNT(*)   FILTER (WHERE event_type = 'buy') AS orders_total,
  SUM(price) FILTER (WHERE event_type = 'buy') AS spend_total
FROM shop_events
GROUP BY user_id;
