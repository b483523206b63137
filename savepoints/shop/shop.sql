-- The pipeline behind the samples in this folder. Its long windows outlast the tests.
-- The lines that end in "filled" are those that the unfinished upgrade adds.
SET 'pipeline.name' = 'saved_shop';
SET 'table.local-time-zone' = 'Asia/Shanghai';

CREATE TABLE behavior (
  event_id STRING, user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3),
  product_id STRING, quantity INT, price DECIMAL(8, 2), device ROW<os STRING, build INT>,
  cost AS CAST(price AS DOUBLE)
) WITH ('connector' = 'footfall', 'topic' = 'saved_shop', 'format' = 'json');

CREATE VIEW user_profile AS
SELECT
  user_id,
  SUM(quantity) FILTER (WHERE event_time >= AGO('30000d', '1d')) AS units, -- filled
  COUNT(DISTINCT device.build) FILTER (WHERE event_time >= AGO('30000d')) AS builds, -- filled
  LAST_VALUE(device.os) AS last_os, -- filled
  COUNT(*) AS events,
  COUNT(*) FILTER (WHERE event_time >= AGO('7d')) AS last_week,
  COUNT(*) FILTER (WHERE event_time >= AGO('30000d', '1h') AND event_time < AGO('7d')) AS earlier,
  COUNT(DISTINCT product_id) FILTER (WHERE event_time >= AGO('30000d', '1h')) AS products,
  SUM(price) FILTER (WHERE event_type = 'buy' AND event_time >= AGO('30000d', '1d')) AS spend,
  AVG(cost) FILTER (WHERE event_time >= AGO('30000d')) AS mean,
  MIN(price) FILTER (WHERE event_time >= AGO('30000d', '1h')) AS cheapest,
  MAX(product_id) AS greatest_product,
  VAR_POP(cost) FILTER (WHERE event_time >= AGO('30000d', '1d')) AS var_population,
  VAR_SAMP(cost) AS var_sample,
  STDDEV_POP(cost) AS deviation_population,
  STDDEV_SAMP(cost) FILTER (WHERE event_time >= AGO('30000d', '1d')) AS deviation_sample,
  SKEWNESS(cost) FILTER (WHERE event_time >= AGO('30000d', '1d')) AS skew,
  KURTOSIS(cost) AS kurt,
  MEDIAN(cost) FILTER (WHERE event_time >= AGO('30000d', '1d')) AS middle,
  FIRST_VALUE(product_id) AS first_product,
  FIRST_N(product_id, 3) FILTER (WHERE event_time >= AGO('30000d', '1d')) AS first_three,
  LAST_VALUE(product_id) FILTER (WHERE event_time >= AGO('30000d')) AS last_product,
  LAST_N(product_id, 200) AS last_products,
  LAST_N_DISTINCT(event_type, 2) FILTER (WHERE event_time >= AGO('30000d', '1h')) AS last_types,
  LARGEST_N(quantity, 3) FILTER (WHERE event_time >= AGO('30000d', '1d')) AS largest,
  SMALLEST_N(quantity, 3) AS smallest,
  MOST_FREQUENT(product_id, 2) FILTER (WHERE event_time >= AGO('30000d', '1d')) AS favourites,
  VALUE_COUNTS(product_id) AS by_product,
  SUM_BY(event_type, quantity) FILTER (WHERE event_time >= AGO('30000d', '1d')) AS units_by_type,
  SESSION_COUNT(event_time, '30m') FILTER (WHERE event_time >= AGO('30000d')) AS sessions,
  DECAYED_SUM(cost, '3650d', '1h') FILTER (WHERE event_time >= AGO('30000d', '1d')) AS decayed,
  APPROX_COUNT_DISTINCT(product_id) FILTER (WHERE event_time >= AGO('30000d', '1d')) AS about_products,
  APPROX_PERCENTILE(cost, 0.9) AS about_p90
FROM behavior
GROUP BY user_id;

CREATE VIEW type_profile AS
SELECT
  event_type,
  SUM(quantity) AS units, -- filled
  COUNT(DISTINCT user_id) FILTER (WHERE event_time >= AGO('30000d', '1d')) AS users
FROM behavior
GROUP BY event_type;

CREATE VIEW user_type AS
SELECT user_id, event_type, COUNT(*) AS n FROM behavior GROUP BY user_id, event_type;
