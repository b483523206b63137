-- With this view in the place of behavior, seven of the sixteen features read the catalogue.
CREATE TABLE product (
  product_id STRING, category_id STRING, price DOUBLE, version_time TIMESTAMP_LTZ(3),
  PRIMARY KEY (product_id) NOT ENFORCED
) WITH ('connector' = 'footfall', 'topic' = '${catalogue}', 'format' = 'json');

CREATE TEMPORARY VIEW joined AS
SELECT e.user_id, e.event_type, e.event_time, p.category_id, p.price
FROM behavior AS e
LEFT JOIN product FOR SYSTEM_TIME AS OF e.event_time AS p ON p.product_id = e.product_id;

