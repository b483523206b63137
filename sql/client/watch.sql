-- Queries features without storing them. Footfall's engine computes them from past events.
CREATE VIEW IF NOT EXISTS browsing AS
SELECT
  user_id,
  COUNT(DISTINCT product_id) FILTER (WHERE event_time >= AGO('7d', '1h')) AS products_7d,
  LAST_N_DISTINCT(category_id, 3)                                         AS last_categories
FROM behavior
GROUP BY user_id;

-- Without this setting, the query keeps running and shows the values rising and decaying.
SET 'footfall.scan.bounded' = 'true';

SELECT * FROM browsing WHERE user_id IN ('1', '2');
