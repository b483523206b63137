package dev.footfall.faults;

import static java.util.stream.Collectors.groupingBy;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The views of the fault tests. Each is defined in SQL for the job, and also computed by brute
 * force without any of Footfall's code.
 */
enum ReferenceView {
  USER_PROFILE(SentEvent::user) {
    @Override
    Map<String, byte[]> cells(List<SentEvent> events, long at) {
      List<SentEvent> buys = events.stream().filter(it -> it.type().equals("buy")).toList();
      long dayAgo = Math.floorDiv(at - 24 * HOUR, HOUR) * HOUR;
      SentEvent last =
          Collections.max(
              events, Comparator.comparingLong(SentEvent::time).thenComparing(SentEvent::product));
      return Map.of(
          "stat:ever", Bytes.toBytes((long) events.size()),
          "stat:spend",
              buys.isEmpty()
                  ? new byte[0]
                  : Bytes.toBytes(buys.stream().mapToLong(SentEvent::price).sum()),
          "stat:lately", Bytes.toBytes(since(events, at - SHORT_WINDOW_MILLIS).count()),
          "stat:products",
              Bytes.toBytes(since(events, dayAgo).map(SentEvent::product).distinct().count()),
          "stat:last_product", Bytes.toBytes(last.product()));
    }
  },

  TYPE_PROFILE(SentEvent::type) {
    @Override
    Map<String, byte[]> cells(List<SentEvent> events, long at) {
      long start = Math.floorDiv(at - SHORT_WINDOW_MILLIS, 2_000) * 2_000;
      return Map.of(
          "stat:ever", Bytes.toBytes((long) events.size()),
          "stat:users",
              Bytes.toBytes(since(events, start).map(SentEvent::user).distinct().count()));
    }
  };

  static final long SHORT_WINDOW_MILLIS = 12_000;
  static final String COLUMNS = "event_id STRING, product_id STRING, price BIGINT";
  static final String SQL =
      """
      CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS ever,
        SUM(price) FILTER (WHERE event_type = 'buy') AS spend,
        COUNT(*) FILTER (WHERE event_time >= AGO('12s')) AS lately,
        COUNT(DISTINCT product_id) FILTER (WHERE event_time >= AGO('24h', '1h')) AS products,
        LAST_VALUE(product_id) AS last_product
      FROM behavior GROUP BY user_id;
      CREATE VIEW type_profile AS SELECT event_type, COUNT(*) AS ever,
        COUNT(DISTINCT user_id) FILTER (WHERE event_time >= AGO('12s', '2s')) AS users
      FROM behavior GROUP BY event_type;
      """;
  private static final long HOUR = 3_600_000;

  private final Function<SentEvent, String> key;

  ReferenceView(Function<SentEvent, String> key) {
    this.key = key;
  }

  /**
   * Returns the expected feature cells of one key as of {@code at}. All of the events must be
   * earlier than that time.
   */
  abstract Map<String, byte[]> cells(List<SentEvent> events, long at);

  String table() {
    return name().toLowerCase(Locale.ROOT);
  }

  Map<String, List<SentEvent>> byKey(List<SentEvent> events) {
    return events.stream().collect(groupingBy(key));
  }

  private static Stream<SentEvent> since(List<SentEvent> events, long start) {
    return events.stream().filter(it -> it.time() >= start);
  }
}
