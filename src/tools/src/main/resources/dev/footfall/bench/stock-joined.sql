-- The join of joined.sql in stock Flink SQL, which takes the place of first_copies in stock.sql.
SELECT e.user_id, e.event_type, e.event_time, e.ts, p.category_id, p.price
FROM first_copies AS e
LEFT JOIN product FOR SYSTEM_TIME AS OF e.ts AS p ON p.product_id = e.product_id
WHERE NOTE_JOINED(p.price)
