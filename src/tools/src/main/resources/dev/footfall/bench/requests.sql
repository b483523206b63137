-- What the benchmark of requests adds to features.sql. RequestBenchmark must name the same columns.
CREATE VIEW product_profile AS
SELECT
  product_id,
  COUNT(*) FILTER (WHERE event_type = 'pv' AND event_time >= AGO('24h', '1h')) AS pv_cnt_24h,
  COUNT(*) FILTER (WHERE event_type = 'pv' AND event_time >= AGO('7d', '1h')) AS pv_cnt_7d,
  COUNT(*) FILTER (WHERE event_type = 'cart' AND event_time >= AGO('7d', '1h')) AS cart_cnt_7d,
  COUNT(*) FILTER (WHERE event_type = 'buy' AND event_time >= AGO('7d', '1h')) AS order_cnt_7d,
  AVG(price) FILTER (WHERE event_time >= AGO('7d', '1h')) AS avg_price_7d
FROM behavior
GROUP BY product_id;

CREATE TABLE candidate (user_id STRING, product_id STRING) WITH ('connector' = 'footfall-request');

CREATE VIEW ranking AS
SELECT
  PREDICT('ctr.onnx', p.pv_cnt_24h, u.pv_cnt_7d, p.cart_cnt_7d, u.order_cnt_30d) AS score,
  p.avg_price_7d - u.avg_price_30d AS price_gap
FROM candidate AS r
LEFT JOIN user_profile AS u ON u.user_id = r.user_id
LEFT JOIN product_profile AS p ON p.product_id = r.product_id;

CREATE TABLE product (
  product_id STRING, category_id STRING, price DOUBLE, version_time TIMESTAMP_LTZ(3),
  PRIMARY KEY (product_id) NOT ENFORCED
) WITH ('connector' = 'footfall', 'topic' = '${catalogue}', 'format' = 'json');

CREATE VIEW priced AS
SELECT p.price, p.category_id
FROM candidate AS r
LEFT JOIN product AS p ON p.product_id = r.product_id;
