-- This follows features.sql, once the model has been trained.
CREATE TABLE visit (user_id STRING NOT NULL) WITH ('connector' = 'footfall-request');

CREATE VIEW will_buy AS
SELECT u.events, u.carts_14d, u.spend,
  PREDICT('will_buy.onnx', u.events, u.carts_14d, u.spend) AS score
FROM visit AS v LEFT JOIN user_profile AS u ON u.user_id = v.user_id;
