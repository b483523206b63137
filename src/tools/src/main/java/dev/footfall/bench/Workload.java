package dev.footfall.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.RawRecord;
import dev.footfall.traffic.Traffic;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.stream.Streams;

/** Generates the benchmark's events. The same arguments always give the same bytes. */
final class Workload {
  static final int USERS = 200_000;
  static final int EVENTS_PER_MONTH = 2_000_000;
  static final Duration MONTH = Duration.ofDays(30);
  static final Instant START = Instant.parse("2024-01-01T00:00:00Z");
  static final Traffic TRAFFIC = new Traffic(1, USERS, Traffic.Style.REDELIVERED);
  static final String HOT_USER = "hot";

  /**
   * How many events are sent to advance the job's clock. Each has a different user, and there are
   * enough of them to reach every partition.
   */
  static final int CLOCK_SETTERS = 100;

  private static final int ID_OFFSET = "{\"event_id\":\"".length();
  private static final int ID_TO_USER = "\",\"user_id\":\"".length();
  private static final int USER_TO_TYPE = "\",\"event_type\":\"".length();
  private static final int SESSION_EVENTS = 8;
  private static final int OPEN_SESSIONS = 24;
  private static final long MILLIS_APART = MONTH.toMillis() / EVENTS_PER_MONTH;

  private Workload() {}

  /** Returns the first events of the standard traffic. */
  static Stream<RawRecord> firstEvents(int events) {
    return standard(events / EVENTS_PER_MONTH + 1).limit(events);
  }

  /** Returns how long this many events of the standard traffic take on average. */
  static Duration spanOf(int events) {
    return MONTH.multipliedBy(events).dividedBy(EVENTS_PER_MONTH);
  }

  /** Returns the standard shop traffic, in time order apart from its duplicates. */
  static Stream<RawRecord> standard(int months) {
    Duration span = MONTH.multipliedBy(months);
    return Streams.of(TRAFFIC.history((long) months * EVENTS_PER_MONTH, span, START.plus(span)));
  }

  /**
   * Returns one month of standard traffic plus a hot key: during the last six days, one user views
   * {@code values} different categories.
   */
  static Stream<RawRecord> withHotKey(int values) {
    int duringHotKey = EVENTS_PER_MONTH / 5;
    int beforeHotKey = EVENTS_PER_MONTH - duringHotKey;
    Iterator<RawRecord> standard = standard(1).iterator();
    long from = START.plus(Duration.ofDays(24)).toEpochMilli();
    return IntStream.range(0, EVENTS_PER_MONTH)
        .boxed()
        .flatMap(
            i -> {
              long step = Math.max(-1, i - beforeHotKey);
              LongStream hot =
                  LongStream.range(
                      Math.max(0, step) * values / duringHotKey,
                      (step + 1) * values / duringHotKey);
              long time = from + step * MILLIS_APART;
              return Stream.concat(
                  Stream.of(standard.next()),
                  hot.mapToObj(value -> view(HOT_USER, time, Long.toHexString(mix(value)))));
            });
  }

  /**
   * Returns a week of one user's events, which fall at random on this many products. One in ten is
   * a purchase.
   */
  static Stream<RawRecord> ofOneUser(int events, int products) {
    SplittableRandom random = new SplittableRandom(3);
    long apart = Duration.ofDays(7).toMillis() / events;
    return LongStream.range(0, events)
        .mapToObj(
            i ->
                event(
                    HOT_USER,
                    random.nextInt(10) == 0 ? "buy" : "pv",
                    START.toEpochMilli() + i * apart,
                    "p" + random.nextInt(products),
                    "1"));
  }

  /**
   * Returns one event for each of {@code users} users, spread evenly over a span that begins a
   * month before {@code clock}. They follow events that advance the job's clock to {@code clock}.
   */
  static Stream<RawRecord> dormantUsers(int users, Instant clock, Duration span) {
    long from = clock.minus(MONTH).toEpochMilli();
    return Stream.concat(
        IntStream.range(0, CLOCK_SETTERS)
            .mapToObj(i -> view("clock" + i, clock.toEpochMilli(), "1")),
        IntStream.range(0, users)
            .mapToObj(user -> view(dormantUser(user), from + span.toMillis() * user / users, "1")));
  }

  static String dormantUser(int number) {
    return "d" + number;
  }

  /**
   * Returns sessions of users who are drawn uniformly from the dormant users. The events are spaced
   * so that each user is as active as an average user of the standard traffic.
   */
  static Stream<RawRecord> sessionsOfAny(int users, Instant from, int events) {
    SplittableRandom random = new SplittableRandom(2);
    int[] open = random.ints(OPEN_SESSIONS, 0, users).toArray();
    return LongStream.range(0, events)
        .mapToObj(
            i -> {
              int session = random.nextInt(OPEN_SESSIONS);
              String user = dormantUser(open[session]);
              if (random.nextInt(SESSION_EVENTS) == 0) {
                open[session] = random.nextInt(users);
              }
              String category = Integer.toString(random.nextInt(200));
              return view(user, from.toEpochMilli() + i * MILLIS_APART * USERS / users, category);
            });
  }

  /**
   * Extracts a record's user id without parsing the JSON. Every record of the workload starts with
   * its event id and its user id.
   */
  static String user(RawRecord record) {
    byte[] json = Objects.requireNonNull(record.value());
    int start = nextQuote(json, ID_OFFSET) + ID_TO_USER;
    return new String(json, start, nextQuote(json, start) - start, UTF_8);
  }

  /** Extracts a record's event type, which follows its user id. */
  static String type(RawRecord record) {
    byte[] json = Objects.requireNonNull(record.value());
    int start = nextQuote(json, nextQuote(json, ID_OFFSET) + ID_TO_USER) + USER_TO_TYPE;
    return new String(json, start, nextQuote(json, start) - start, UTF_8);
  }

  private static int nextQuote(byte[] json, int from) {
    int at = from;
    while (json[at] != '"') {
      at++;
    }
    return at;
  }

  /** Returns a page view, whose event id is made from the arguments. */
  static RawRecord view(String user, long time, String category) {
    return event(user, "pv", time, "p1", category);
  }

  private static RawRecord event(
      String user, String type, long time, String product, String category) {
    String json =
        "{\"event_id\":\""
            + Long.toString(time, Character.MAX_RADIX)
            + user
            + "-"
            + category
            + "\",\"user_id\":\""
            + user
            + "\",\"event_type\":\""
            + type
            + "\",\"event_time\":"
            + time
            + ",\"product_id\":\""
            + product
            + "\",\"category_id\":\"c"
            + category
            + "\",\"price\":9.99}";
    return RawRecord.of(json.getBytes(UTF_8));
  }

  /** Scrambles a value one-to-one, so that the values do not arrive in sorted order. */
  private static long mix(long value) {
    return value * 0x9E3779B1L & 0xFFFFFFFFL;
  }
}
