package dev.footfall.changelog;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the SQL of random changes to the table {@code orders}. */
final class RandomOrders {
  /** PostgreSQL would compress a long note to fit its row, and then always log it. */
  static final String TABLE =
      """
      CREATE TABLE orders (
        order_id bigint PRIMARY KEY, user_id text NOT NULL, status text NOT NULL,
        total numeric(12, 2), due_on date, packed_at timestamp, created_at timestamptz NOT NULL,
        note text);
      ALTER TABLE orders ALTER note SET STORAGE EXTERNAL;
      """;

  private static final int USERS = 40;
  private static final List<String> STATUSES = List.of("new", "paid", "shipped", "refunded");

  private final Random random;
  private final List<Long> present = new ArrayList<>();
  private final List<Long> vacated = new ArrayList<>();
  private long lastId;

  RandomOrders(long seed) {
    random = new Random(seed);
  }

  String inserts(int rows) {
    return Stream.generate(() -> insert(++lastId)).limit(rows).collect(Collectors.joining());
  }

  /** Returns transactions, of which one in four has several statements and one in 20 rolls back. */
  String transactions(int count) {
    StringBuilder script = new StringBuilder();
    for (int i = 0; i < count; i++) {
      script.append("BEGIN;\n");
      if (random.nextInt(20) == 0) {
        script.append("DELETE FROM orders WHERE user_id = %s;\nROLLBACK;\n".formatted(user()));
        continue;
      }
      // The statements of one transaction share a version time, and often a row.
      long id = anyRow();
      for (int left = random.nextInt(4) == 0 ? 6 : 1; left > 0; left--) {
        script.append(change(id));
        id = present.contains(id) && random.nextBoolean() ? id : anyRow();
      }
      script.append("COMMIT;\n");
    }
    return script.toString();
  }

  /** The key of the last row of {@link #inserts}. */
  long lastId() {
    return lastId;
  }

  private String change(long id) {
    return switch (random.nextInt(12)) {
      case 0, 1, 2 -> insert(freeKey());
      case 3, 4 -> update(id, "status = " + status());
      case 5 -> update(id, "total = %s, due_on = %s".formatted(total(), date()));
      case 6 -> update(id, "user_id = " + user());
      case 7 -> update(id, "note = " + note());
      case 8 -> update(id, "packed_at = %s, created_at = %s".formatted(packedAt(), createdAt()));
      case 9 -> {
        long key = freeKey();
        present.add(key);
        vacate(id);
        yield update(id, "order_id = " + key);
      }
      default -> {
        vacate(id);
        yield "DELETE FROM orders WHERE order_id = " + id + ";\n";
      }
    };
  }

  private String insert(long id) {
    present.add(id);
    return "INSERT INTO orders VALUES (%d, %s, %s, %s, %s, %s, %s, %s);\n"
        .formatted(id, user(), status(), total(), date(), packedAt(), createdAt(), note());
  }

  private static String update(long id, String assignments) {
    return "UPDATE orders SET " + assignments + " WHERE order_id = " + id + ";\n";
  }

  private long anyRow() {
    return present.get(random.nextInt(present.size()));
  }

  /** Half of the keys have had a row before. */
  private long freeKey() {
    return vacated.isEmpty() || random.nextBoolean()
        ? ++lastId
        : vacated.remove(vacated.size() - 1);
  }

  private void vacate(long id) {
    present.remove(Long.valueOf(id));
    vacated.add(id);
  }

  private String user() {
    return "'u" + random.nextInt(USERS) + "'";
  }

  private String status() {
    return "'" + STATUSES.get(random.nextInt(STATUSES.size())) + "'";
  }

  private String total() {
    return orNull(BigDecimal.valueOf(random.nextInt(-5_000, 5_000_000), 2).toString());
  }

  private String date() {
    return orNull("DATE '1970-01-01' + " + random.nextInt(-3_000, 25_000));
  }

  private String packedAt() {
    return orNull("'%s'".formatted(Instant.EPOCH.plusMillis(random.nextLong(1L << 41))));
  }

  /** No order is within a day of the edge of a window of 30 days. */
  private String createdAt() {
    return "date_trunc('milliseconds', now()) - INTERVAL '%d seconds'"
        .formatted(random.nextInt(28 * 86_400) + (random.nextBoolean() ? 0 : 33 * 86_400));
  }

  private String note() {
    int words = random.nextBoolean() ? random.nextInt(400, 800) : 1;
    return orNull("repeat('%08x', %d)".formatted(random.nextInt(), words));
  }

  private String orNull(String value) {
    return random.nextInt(8) == 0 ? "NULL" : value;
  }
}
