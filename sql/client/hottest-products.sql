-- Stores each category's ten most viewed products of the last day in the table category_profile.
CREATE VIEW IF NOT EXISTS hottest AS
SELECT
  category_id,
  MOST_FREQUENT(product_id, 10) FILTER (WHERE event_type = 'pv' AND event_time >= AGO('24h', '1h')) AS hottest_24h
FROM behavior
GROUP BY category_id;

CALL sys.publish('hottest', 'category_profile');
