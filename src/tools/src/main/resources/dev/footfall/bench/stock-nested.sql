-- The features of nested.sql in stock Flink SQL. It has no window, so no event ever leaves a value.
WITH
numbered AS (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id, event_id ORDER BY arrival) AS copy_number
  FROM behavior),
products AS (
  SELECT
    user_id,
    product_id,
    COUNT(*)        FILTER (WHERE event_type = 'pv')   AS view_cnt,
    SUM(price)      FILTER (WHERE event_type = 'buy')  AS spend,
    MIN(event_time) FILTER (WHERE event_type = 'pv')   AS first_view,
    MAX(event_time) FILTER (WHERE event_type = 'cart') AS last_cart,
    MAX(event_time) FILTER (WHERE event_type = 'buy')  AS last_buy
  FROM numbered
  WHERE copy_number = 1
  GROUP BY user_id, product_id)
SELECT
  user_id,
  COUNT(*)                              AS product_cnt,
  MAX(spend)                            AS max_spend,
  COUNT(*) FILTER (WHERE view_cnt >= 3) AS revisited_cnt,
  AVG(CAST(view_cnt AS DOUBLE))         AS views_per_product,
  COUNT(last_cart) FILTER (WHERE last_buy IS NULL OR last_buy < last_cart) AS open_cart_cnt,
  AVG(CAST((last_buy - first_view) / 1000 AS DOUBLE)) FILTER (WHERE first_view < last_buy) AS view_to_buy_secs
FROM products
GROUP BY user_id
