-- Six features over each user's last 10 and last 50 events. NestedValues must say the same.
CREATE VIEW user_profile AS
WITH ranked AS (
  SELECT
    user_id, event_type, category_id, price,
    ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY event_time DESC, product_id DESC, event_type DESC) AS rn
  FROM behavior
  WHERE event_time >= AGO('30d', '1d')
)
SELECT
  user_id,
  COUNT(*) FILTER (WHERE event_type = 'buy')             AS buy_cnt_last_50,
  COUNT(*) FILTER (WHERE event_type = 'pv' AND rn <= 10) AS pv_cnt_last_10,
  COUNT(DISTINCT category_id)                            AS category_cnt_last_50,
  COUNT(DISTINCT category_id) FILTER (WHERE rn <= 10)    AS category_cnt_last_10,
  AVG(price)                                             AS avg_price_last_50,
  MAX(price)                                             AS max_price_last_50
FROM ranked
WHERE rn <= 50
GROUP BY user_id;
