-- The pipeline that the tests share. Each run replaces the word RUN with a name of its own.
SET 'pipeline.name' = 'RUN';

CREATE TABLE behavior (
  user_id    STRING,
  event_type STRING,
  event_time TIMESTAMP_LTZ(3),
  product_id BIGINT,
  price      DECIMAL(12, 2)
) WITH ('connector' = 'footfall', 'topic' = 'RUN-behavior', 'format' = 'json');

CREATE TABLE samples (
  user_id    STRING,
  event_type STRING,
  event_time TIMESTAMP_LTZ(3),
  flag       BOOLEAN,
  tiny       TINYINT,
  whole      INT,
  big        BIGINT,
  single     FLOAT,
  wide       DOUBLE,
  exact      DECIMAL(38, 18),
  words      STRING,
  born       DATE,
  alarm      TIME,
  wall       TIMESTAMP(9),
  moment     TIMESTAMP_LTZ(3),
  ids        ARRAY<BIGINT>,
  rates      MAP<INT, DECIMAL(4, 2)>,
  parcel     ROW<`odd, name>` STRING, due DATE, sizes ARRAY<DOUBLE>>
) WITH ('connector' = 'footfall', 'topic' = 'RUN-samples', 'format' = 'json');

CREATE TABLE products (
  product_id BIGINT,
  title      STRING,
  stock      INT,
  version_time TIMESTAMP_LTZ(3),
  PRIMARY KEY (product_id) NOT ENFORCED
) WITH ('connector' = 'footfall', 'topic' = 'RUN-products', 'format' = 'json');

CREATE VIEW user_profile AS
SELECT
  user_id,
  COUNT(*) FILTER (WHERE event_type = 'buy') AS orders,
  SUM(price) FILTER (WHERE event_type = 'buy') AS spend,
  AVG(CAST(price AS DOUBLE)) FILTER (WHERE event_type = 'buy') AS mean_price
FROM behavior GROUP BY user_id;

CREATE VIEW by_product AS
SELECT user_id, product_id, COUNT(*) AS touches FROM behavior GROUP BY user_id, product_id;

CREATE VIEW every_type AS
SELECT
  user_id,
  LAST_VALUE(flag) AS flag, LAST_VALUE(tiny) AS tiny, LAST_VALUE(whole) AS whole,
  LAST_VALUE(big) AS big, LAST_VALUE(single) AS single, LAST_VALUE(wide) AS wide,
  LAST_VALUE(exact) AS exact, LAST_VALUE(words) AS words, LAST_VALUE(born) AS born,
  LAST_VALUE(alarm) AS alarm, LAST_VALUE(wall) AS wall, LAST_VALUE(moment) AS moment,
  LAST_VALUE(ids) AS ids, LAST_VALUE(rates) AS rates, LAST_VALUE(parcel) AS parcel
FROM samples GROUP BY user_id;

CREATE VIEW typed_keys AS
SELECT big, flag, exact, born, wall, moment, COUNT(*) AS n
FROM samples GROUP BY big, flag, exact, born, wall, moment;

CREATE TABLE basket_line (user_id STRING NOT NULL, product_id BIGINT, price DOUBLE, note STRING)
WITH ('connector' = 'footfall-request');

CREATE VIEW line_risk AS
SELECT r.product_id, r.price / NULLIF(u.mean_price, 0) AS times_usual, CHAR_LENGTH(r.note) AS noted
FROM basket_line AS r
LEFT JOIN user_profile AS u ON u.user_id = r.user_id;

CREATE TABLE sent (
  flag BOOLEAN, tiny TINYINT, whole INT, big BIGINT, single FLOAT, wide DOUBLE,
  exact DECIMAL(38, 18), words STRING, born DATE, alarm TIME, wall TIMESTAMP(9),
  moment TIMESTAMP_LTZ(3), ids ARRAY<BIGINT>, rates MAP<INT, DECIMAL(4, 2)>,
  parcel ROW<`odd, name>` STRING, due DATE, sizes ARRAY<DOUBLE>>
) WITH ('connector' = 'footfall-request');

CREATE VIEW echo AS SELECT * FROM sent;

-- Only the test of upgrades reads these two, because it changes the type of `reading`.
CREATE TABLE gauges (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), reading INT)
WITH ('connector' = 'footfall', 'topic' = 'RUN-gauges', 'format' = 'json');

CREATE VIEW peaks AS SELECT user_id, MAX(reading) AS peak FROM gauges GROUP BY user_id;

-- Names and lists that are hard for Feast.
CREATE VIEW `odd.shapes` AS
SELECT
  user_id,
  COUNT(*) AS n, COUNT(wide) + 10 AS `model:n`, COUNT(*) + 20 AS `_say__"hi", \ 北🛒`,
  LAST_N(wide, 2) AS wides, LAST_N(big, 2) AS bigs, LAST_N(words, 2) AS texts,
  LAST_N(moment, 2) AS moments, LAST_N(parcel, 2) AS parcels, LAST_N(ids, 2) AS nested,
  ARRAY[MAX(wide), CAST(NULL AS DOUBLE)] AS gappy, VALUE_COUNTS(tiny) AS counts,
  ARRAY_REMOVE(ARRAY[COUNT(*)], COUNT(*)) AS none_left
FROM samples GROUP BY user_id;
