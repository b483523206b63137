package dev.footfall.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.RawRecord;
import dev.footfall.traffic.Traffic;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.Objects;
import java.util.Spliterators;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** The benchmark's events. The same call always gives the same bytes. */
final class Workload {
  static final int USERS = 200_000;
  static final int EVENTS_A_MONTH = 2_000_000;
  static final Duration MONTH = Duration.ofDays(30);
  static final Instant START = Instant.parse("2024-01-01T00:00:00Z");
  static final Traffic TRAFFIC = new Traffic(1, USERS, Traffic.Style.CLEAN);
  static final String HOT_USER = "hot";

  /** Enough events, each of another user, to reach every partition. */
  static final int CLOCK_SETTERS = 100;

  private static final int USER_AT = "{\"user_id\":\"".length();
  private static final int SESSION_EVENTS = 8;
  private static final int OPEN_SESSIONS = 24;
  private static final long MILLIS_APART = MONTH.toMillis() / EVENTS_A_MONTH;

  private Workload() {}

  /** The usual traffic, in time order. */
  static Stream<RawRecord> usual(int months) {
    Duration span = MONTH.multipliedBy(months);
    return stream(TRAFFIC.history((long) months * EVENTS_A_MONTH, span, START.plus(span)));
  }

  /** The usual month, in whose last six days one user sees so many different categories. */
  static Stream<RawRecord> withHotKey(int values) {
    int sharing = EVENTS_A_MONTH / 5;
    int quiet = EVENTS_A_MONTH - sharing;
    Iterator<RawRecord> usual = usual(1).iterator();
    long from = START.plus(Duration.ofDays(24)).toEpochMilli();
    return IntStream.range(0, EVENTS_A_MONTH)
        .boxed()
        .flatMap(
            i -> {
              long step = Math.max(-1, i - quiet);
              LongStream hot =
                  LongStream.range(
                      Math.max(0, step) * values / sharing, (step + 1) * values / sharing);
              long time = from + step * MILLIS_APART;
              return Stream.concat(
                  Stream.of(usual.next()),
                  hot.mapToObj(value -> view(HOT_USER, time, Long.toHexString(mix(value)))));
            });
  }

  /** One event each for so many users, spread evenly over a span that begins a month ago. */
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

  /** Sessions of users drawn evenly from the dormant ones, each as active as a usual user. */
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

  /** Each of the workload's records starts with its user, so none need be parsed to find it. */
  static String user(RawRecord record) {
    byte[] json = Objects.requireNonNull(record.value());
    int end = USER_AT;
    while (json[end] != '"') {
      end++;
    }
    return new String(json, USER_AT, end - USER_AT, UTF_8);
  }

  static RawRecord view(String user, long time, String category) {
    String json =
        "{\"user_id\":\""
            + user
            + "\",\"event_type\":\"pv\",\"event_time\":"
            + time
            + ",\"product_id\":\"p1\",\"category_id\":\"c"
            + category
            + "\",\"price\":9.99}";
    return RawRecord.of(json.getBytes(UTF_8));
  }

  /** A one-to-one scramble, so that values do not arrive in their sorted order. */
  private static long mix(long value) {
    return value * 0x9E3779B1L & 0xFFFFFFFFL;
  }

  private static Stream<RawRecord> stream(Iterator<RawRecord> records) {
    return StreamSupport.stream(Spliterators.spliteratorUnknownSize(records, 0), false);
  }
}
