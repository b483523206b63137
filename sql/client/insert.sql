-- A qualifier of your own in user_profile, from one of Flink's windows through its HBase connector.
-- Footfall leaves such cells alone: they do not decay, and its commands do not show them.
CREATE TEMPORARY TABLE busiest (cf ROW<`adhoc:busiest_hour` BIGINT>) LIKE `user_profile$key`;

-- Without these two, the job goes on and the client returns at once.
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
