-- The catalog already has the stored tables, so they need no DDL. A query that filters on the key,
-- or on the index's event type and date, reads only the matching rows.
SHOW TABLES;
DESCRIBE user_profile;

SELECT user_id, order_cnt_30d, `meta:as_of` FROM user_profile WHERE user_id = '1';

SELECT event_time, event_type, product_id FROM user_event_behavior WHERE user_id = '1' LIMIT 5;

SET 'execution.runtime-mode' = 'batch';

SELECT event_date, COUNT(*) AS buyers
FROM user_event_index
WHERE event_type = 'buy' AND event_date >= CAST(CURRENT_DATE - INTERVAL '7' DAY AS DATE)
GROUP BY event_date;
