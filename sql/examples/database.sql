-- Features from a shop's database, whose orders and products arrive as Debezium's change logs.
-- docs/guides/database-changes.md has the connector's settings.
SET 'pipeline.name' = 'shop_database';

CREATE TABLE orders (
  order_id   BIGINT,
  user_id    STRING,
  status     STRING,  -- new, paid or refunded
  total      DECIMAL(12, 2),
  event_time TIMESTAMP_LTZ(3),
  PRIMARY KEY (order_id) NOT ENFORCED
) WITH (
  'connector' = 'footfall',
  'topic' = 'shop.public.orders',
  'format' = 'debezium-json',
  'debezium-json.decimal.handling.mode' = 'string',
  'fields.event_time' = 'created_at'
);

CREATE TABLE products (
  product_id STRING,
  brand      STRING,
  price      DECIMAL(12, 2),
  PRIMARY KEY (product_id) NOT ENFORCED
) WITH (
  'connector' = 'footfall',
  'topic' = 'shop.public.products',
  'format' = 'debezium-json',
  'debezium-json.decimal.handling.mode' = 'string'
);

CREATE TABLE clicks (
  user_id    STRING,
  product_id STRING,
  event_time TIMESTAMP_LTZ(3)
) WITH ('connector' = 'footfall', 'topic' = 'clicks', 'format' = 'json');

-- Each order counts as it is now. A refund takes it out of the sum, and out of the maximum too.
CREATE VIEW user_orders AS
SELECT
  user_id,
  COUNT(*)   FILTER (WHERE status = 'new')                                     AS unpaid_cnt,
  SUM(total) FILTER (WHERE status = 'paid' AND event_time >= AGO('30d', '1d')) AS paid_30d,
  MAX(total) FILTER (WHERE status = 'paid' AND event_time >= AGO('30d', '1d')) AS largest_paid_30d
FROM orders
GROUP BY user_id;

-- Each click counts with the brand and the price that its product had at the time.
CREATE VIEW user_interests AS
SELECT
  c.user_id,
  MOST_FREQUENT(p.brand, 3) FILTER (WHERE c.event_time >= AGO('7d', '1h')) AS top_brands_7d,
  MAX(p.price)              FILTER (WHERE c.event_time >= AGO('7d', '1h')) AS dearest_seen_7d,
  COUNT(*)                  FILTER (WHERE p.product_id IS NULL)            AS unlisted_cnt
FROM clicks AS c
LEFT JOIN products FOR SYSTEM_TIME AS OF c.event_time AS p ON p.product_id = c.product_id
GROUP BY c.user_id;
