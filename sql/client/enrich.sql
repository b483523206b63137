-- Finds orders that cost much more than their user's average, with a lookup join through Flink's HBase connector.
SET 'footfall.scan.bounded' = 'true';

SELECT o.user_id, o.price, p.cf.`stat:avg_price_90d` AS usual_price
FROM (SELECT *, PROCTIME() AS seen_at FROM behavior WHERE event_type = 'buy') AS o
JOIN `user_profile$hbase` FOR SYSTEM_TIME AS OF o.seen_at AS p
  ON p.rowkey = PROFILE_KEY(o.user_id)
WHERE o.price > 1.5 * p.cf.`stat:avg_price_90d`;
