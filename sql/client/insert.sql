-- Writes a qualifier of your own to user_profile, using a Flink window and Flink's HBase connector.
-- Footfall ignores these cells: their values do not decay, and its commands do not show them.
CREATE TEMPORARY TABLE busiest (cf ROW<`adhoc:busiest_hour` BIGINT>) LIKE `user_profile$key`;

-- The first setting makes the job end when it has read the events. The second makes the client wait for it.
SET 'footfall.scan.bounded' = 'true';
SET 'table.dml-sync' = 'true';

INSERT INTO busiest
SELECT PROFILE_KEY(user_id), ROW(most)
FROM (
  SELECT user_id, MAX(events) AS most
  FROM (
    SELECT user_id, COUNT(*) AS events
    FROM TABLE(TUMBLE(TABLE behavior, DESCRIPTOR(event_time), INTERVAL '1' HOUR))
    GROUP BY user_id, window_start, window_end)
  GROUP BY user_id);
