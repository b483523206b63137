package dev.footfall.faults;

import org.apache.kafka.clients.producer.RecordMetadata;

/** An event that Kafka has acknowledged, and that must count once. */
record Sent(
    String id,
    String user,
    String type,
    long time,
    String product,
    long price,
    int partition,
    long offset) {
  Sent at(RecordMetadata place) {
    return new Sent(id, user, type, time, product, price, place.partition(), place.offset());
  }

  String json() {
    return "{\"event_id\":\""
        + id
        + "\",\"user_id\":\""
        + user
        + "\",\"event_type\":\""
        + type
        + "\",\"event_time\":"
        + time
        + ",\"product_id\":\""
        + product
        + "\",\"price\":"
        + price
        + "}";
  }
}
