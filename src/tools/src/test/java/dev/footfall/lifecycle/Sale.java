package dev.footfall.lifecycle;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One record of a story, as its producer wrote it. Only copies of a record share its amount.
 *
 * @param id null if the record has none
 * @param code digits that read differently as a number and as text, such as 007
 * @param weight such as 1,234, which reads differently under each decimal separator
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

  /** The same id on a record that says something else. */
  Sale reissued(Duration earlier, BigDecimal otherAmount) {
    return new Sale(
        id, buyer, seller, type, time.minus(earlier), product, otherAmount, code, weight);
  }

  /** Records that share an id share a partition, so that it is certain which came first. */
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
