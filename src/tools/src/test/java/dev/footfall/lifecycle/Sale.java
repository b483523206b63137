package dev.footfall.lifecycle;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One record of a story, as its producer wrote it. Two sales have the same amount only if they are
 * copies of one record.
 *
 * @param id the event id, or null if the record has none
 * @param code digits whose value differs between a number and text, such as 007
 * @param weight a number whose value depends on the decimal separator, such as 1,234
 */
record Sale(
    @Nullable String id,
    String buyer,
    String seller,
    String type,
    Instant time,
    String product,
    BigDecimal amount,
    String code,
    String weight) {

  /** Returns a sale with the same id, but an earlier time and another amount. */
  Sale reissued(Duration earlier, BigDecimal otherAmount) {
    return new Sale(
        id, buyer, seller, type, time.minus(earlier), product, otherAmount, code, weight);
  }

  /**
   * Chooses the sale's partition. Records with the same id get the same partition, so that their
   * order is certain.
   */
  int partition(int partitions) {
    return Math.floorMod(Objects.hashCode(id) + product.hashCode(), partitions);
  }

  String json() {
    return "{%s'buyer':'%s','seller':'%s','event_type':'%s','event_time':%d,'product':'%s','amount':%s,'code':'%s','weight':'%s'}"
        .formatted(
            id == null ? "" : "'event_id':'" + id + "',",
            buyer,
            seller,
            type,
            time.toEpochMilli(),
            product,
            amount,
            code,
            weight);
  }
}
