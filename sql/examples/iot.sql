-- The status of devices that report as CSV. A device's serial number serves as the user id.
SET 'pipeline.name' = 'iot';

CREATE TABLE readings (
  serial     STRING,
  event_time TIMESTAMP_LTZ(3),
  state      STRING,  -- ok or fault
  celsius    DOUBLE,
  user_id    AS serial,
  event_type AS state
) WITH ('connector' = 'footfall', 'topic' = 'readings', 'format' = 'csv');

-- A disconnected sensor reports -127, which is treated as a missing value.
CREATE TEMPORARY VIEW cleaned AS
SELECT serial, event_time, state, NULLIF(celsius, -127) AS celsius FROM readings;

CREATE VIEW device_status AS
SELECT
  serial,
  COUNT(*) FILTER (WHERE event_time >= AGO('5m')) > 0                      AS is_online,
  LAST_VALUE(state)                                                        AS `base:state`,
  COUNT(*) FILTER (WHERE state = 'fault' AND event_time >= TODAY())        AS faults_today,
  AVG(celsius) FILTER (WHERE event_time >= AGO('1h', '1m'))                AS mean_celsius_1h,
  STDDEV_POP(celsius) FILTER (WHERE event_time >= AGO('1h', '1m'))         AS spread_celsius_1h
FROM cleaned
GROUP BY serial;
