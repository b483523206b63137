package dev.footfall.bench;

import dev.footfall.bench.ExpectedValues.SampledEvent;
import dev.footfall.event.RawRecord;
import dev.footfall.traffic.Traffic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes the shop's events as the rows of a database table, in the records that Debezium sends from
 * PostgreSQL with schemas switched off. Of ten changes, six are inserts, three are updates and one
 * is a deletion. The same arguments always give the same bytes.
 */
final class ChangeLog {
  /** An update or a deletion falls at random on one of this many latest rows. */
  private static final int RECENT_ROWS = 100_000;

  private static final int MOVED_ONE_IN = 10;

  private record Row(String user, SampledEvent event) {}

  private final SplittableRandom random = new SplittableRandom(4);
  private final List<@Nullable Row> recent = new ArrayList<>();
  private final ExpectedValues expected;
  private final BiConsumer<String, @Nullable String> send;
  private int inserts;
  private long changes;
  private long now;

  /** {@code send} takes each record's key and value. A tombstone has no value. */
  ChangeLog(ExpectedValues expected, BiConsumer<String, @Nullable String> send) {
    this.expected = expected;
    this.send = send;
  }

  /** Turns the table of features.sql into one that reads this log. */
  static String keyed(String definitions) {
    return definitions
        .replace("price DOUBLE", "price DOUBLE, PRIMARY KEY (event_id) NOT ENFORCED")
        .replace("'json'", "'debezium-json'");
  }

  /**
   * Writes about this many changes, over as long a time as that many standard events take. It
   * returns their exact number, in which tombstones do not count.
   */
  long write(int about) {
    Duration span = Workload.spanOf(about);
    new Traffic(1, Workload.USERS, Traffic.Style.WITH_IDS)
        .history(about * 6L / 10, span, Workload.START.plus(span))
        .forEachRemaining(
            event -> {
              insert(event);
              int draw = random.nextInt(6);
              if (draw < 4) {
                change(draw == 0);
              }
            });
    return changes;
  }

  private void insert(RawRecord event) {
    expected.add(event);
    Row row = new Row(Workload.user(event), ExpectedValues.parse(event));
    now = row.event().time().toEpochMilli();
    if (inserts < RECENT_ROWS) {
      recent.add(row);
    } else {
      recent.set(inserts % RECENT_ROWS, row);
    }
    inserts++;
    send.accept(key(row), record("c", "null", json(row)));
  }

  private void change(boolean deletes) {
    int slot;
    Row old;
    do {
      slot = random.nextInt(recent.size());
      old = recent.get(slot);
    } while (old == null);
    SampledEvent event = old.event();
    expected.remove(old.user(), event);
    if (deletes) {
      recent.set(slot, null);
      String before =
          "{\"event_id\":\""
              + event.id()
              + "\",\"user_id\":null,\"event_type\":null,\"event_time\":null,"
              + "\"product_id\":null,\"category_id\":null,\"price\":null}";
      send.accept(key(old), record("d", before, "null"));
      send.accept(key(old), null);
      return;
    }
    Row row =
        new Row(
            random.nextInt(MOVED_ONE_IN) == 0
                ? Integer.toString(1 + random.nextInt(Workload.USERS))
                : old.user(),
            new SampledEvent(
                event.id(),
                event.type().equals("cart") ? "buy" : "cart",
                event.time(),
                event.product(),
                event.category(),
                random.nextInt(100, 30_000) / 100.0));
    recent.set(slot, row);
    expected.put(row.user(), row.event());
    send.accept(key(row), record("u", "null", json(row)));
  }

  private static String key(Row row) {
    return "{\"event_id\":\"" + row.event().id() + "\"}";
  }

  private static String json(Row row) {
    SampledEvent event = row.event();
    return ("{\"event_id\":\"" + event.id() + "\",\"user_id\":\"" + row.user())
        + ("\",\"event_type\":\"" + event.type() + "\",\"event_time\":\"" + event.time())
        + ("\",\"product_id\":\"" + event.product() + "\",\"category_id\":\"" + event.category())
        + ("\",\"price\":" + event.price() + "}");
  }

  private String record(String operation, String before, String after) {
    long lsn = 20_000_000 + 200 * ++changes;
    String times = "\"ts_ms\":" + now + ",\"ts_us\":" + now + "000,\"ts_ns\":" + now + "000000";
    return ("{\"before\":" + before + ",\"after\":" + after)
        + ",\"source\":{\"version\":\"3.7.1.Final\",\"connector\":\"postgresql\",\"name\":\"db\","
        + (times + ",\"snapshot\":\"false\",\"db\":\"shop\",")
        + ("\"sequence\":\"[\\\"" + lsn + "\\\",\\\"" + lsn + "\\\"]\",")
        + ("\"schema\":\"public\",\"table\":\"behavior\",\"txId\":" + changes + ",\"lsn\":" + lsn)
        + ",\"xmin\":null,\"origin\":null,\"origin_lsn\":null},\"transaction\":null,"
        + ("\"op\":\"" + operation + "\"," + times + "}");
  }
}
