CREATE VIEW user_profile AS
SELECT
  *,
  PREDICT('risk.onnx', pv_cnt_7d, cart_cnt_7d, order_cnt_30d, spend_30d) AS `model:risk_score`,
  PREDICT('ctr.onnx', pv_cnt_24h, pv_cnt_7d, cart_cnt_7d, order_cnt_30d) AS `model:ctr_pred`
FROM activity;
