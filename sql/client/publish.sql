-- Adds two features to user_profile. A separate job computes them, and includes past events.
CREATE VIEW IF NOT EXISTS baskets AS
SELECT
  user_id,
  COUNT(DISTINCT product_id) FILTER (WHERE event_type = 'cart' AND event_time >= AGO('30d', '1d')) AS carted_30d,
  LAST_VALUE(product_id)     FILTER (WHERE event_type = 'cart')                                    AS last_carted
FROM behavior
GROUP BY user_id;

CALL sys.publish('baskets', 'user_profile');
CALL sys.published();
