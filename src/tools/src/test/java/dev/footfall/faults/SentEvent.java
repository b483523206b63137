package dev.footfall.faults;

import org.apache.kafka.clients.producer.RecordMetadata;

/**
 * An event of the fault tests. Once Kafka has acknowledged it, the job must count it exactly once.
 */
record SentEvent(
    String id,
    String user,
    String type,
    long time,
    String product,
    long price,
    int partition,
    long offset) {
  SentEvent at(RecordMetadata metadata) {
    return new SentEvent(
        id, user, type, time, product, price, metadata.partition(), metadata.offset());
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
