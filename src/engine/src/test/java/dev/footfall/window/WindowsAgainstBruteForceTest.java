package dev.footfall.window;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.feature.Branch;
import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.time.Bound;
import dev.footfall.time.Step;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.LongStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/**
 * Compares the rows that {@link ViewWindows} writes with a reference that filters a list of all
 * events. The views are built by hand. {@code WindowsAgainstDuckDbTest}, in the sql module, does
 * the same for every aggregate with compiled SQL.
 */
class WindowsAgainstBruteForceTest {
  private static final long MINUTE = 60_000;
  private static final long HOUR = 60 * MINUTE;
  private static final ZoneId LONDON = ZoneId.of("Europe/London");

  /** London's clocks go forward 13 hours after this instant. */
  private static final long START = Instant.parse("2024-03-30T12:00:00Z").toEpochMilli();

  private record Event(String user, long time, long n) {}

  /** A window, and a separate statement of whether it covers an event time at an as-of time. */
  private record Window(TimeWindow bounds, BiPredicate<Long, Long> covers) {}

  /** An aggregate of the column n, and a separate computation of its value. */
  private record Aggregate(AggregateCall call, Function<List<Event>, Object> over) {}

  private static final Window LAST_HOUR =
      window(ago(HOUR, 1, false), null, (time, asOf) -> time >= asOf - HOUR);

  private static final List<Window> EXPIRING =
      List.of(
          LAST_HOUR,
          window(
              ago(9 * HOUR, HOUR, true),
              ago(30 * MINUTE, 15 * MINUTE, true),
              (time, asOf) ->
                  time > floor(asOf - 9 * HOUR, HOUR)
                      && time <= floor(asOf - 30 * MINUTE, 15 * MINUTE)),
          window(
              ago(24 * HOUR, 24 * HOUR, false),
              null,
              (time, asOf) -> !date(time).isBefore(date(asOf).minusDays(1))));

  private static final List<Window> NEVER_EXPIRING =
      List.of(
          window(null, null, (time, asOf) -> true),
          window(null, ago(2 * HOUR, 1, false), (time, asOf) -> time < asOf - 2 * HOUR));

  private static final Aggregate COUNT =
      aggregate(AggregateFunction.COUNT, ValueType.BIGINT, events -> (long) events.size());

  private static final List<Aggregate> AGGREGATES =
      List.of(
          COUNT,
          aggregate(
              AggregateFunction.SUM,
              ValueType.BIGINT,
              events -> events.isEmpty() ? null : values(events).sum()),
          aggregate(
              AggregateFunction.MAX,
              ValueType.BIGINT,
              events -> events.isEmpty() ? null : values(events).max().orElseThrow()),
          aggregate(
              AggregateFunction.COUNT_DISTINCT,
              ValueType.BIGINT,
              events -> values(events).distinct().count()),
          aggregate(AggregateFunction.MEDIAN, ValueType.DOUBLE, events -> median(events)),
          aggregate(
              AggregateFunction.MOST_FREQUENT,
              ValueType.array(ValueType.BIGINT),
              events -> threeMostFrequent(events),
              3L));

  @Property(tries = 12, seed = "23", shrinking = ShrinkingMode.OFF)
  void rowsMatchTheReferenceThroughLateEventsExpiryAndRestores(@ForAll long seed) {
    Random random = new Random(seed);
    List<Window> windows = new ArrayList<>(EXPIRING);
    windows.addAll(NEVER_EXPIRING.subList(0, random.nextInt(3)));
    long cacheBytes = random.nextBoolean() ? 1 : 1 << 22;
    WindowHarness harness = harness(windows, AGGREGATES, cacheBytes, 32 << random.nextInt(4));
    List<Event> events = new ArrayList<>();
    long clock = START;
    // The last rounds have no events, so only timers can keep the rows right.
    for (int round = 0; round < 24; round++) {
      List<Event> batch = randomEvents(round < 16 ? 25 : 0, clock, random);
      harness.checkpoint();
      if (random.nextInt(3) == 0) {
        batch.forEach(event -> add(harness, event, 0));
        harness.restore();
      }
      batch.forEach(event -> add(harness, event, random.nextInt(4) == 0 ? 0 : Long.MAX_VALUE));
      events.addAll(batch);
      clock = nearAnEdge(clock + 30 * MINUTE + random.nextLong(5 * HOUR), random);
      harness.settleAt(clock);

      compare(harness.table, events, windows, clock);
    }
  }

  @Example
  void aLateEventCountsUntilItsOwnTimeLeavesTheWindow() {
    WindowHarness harness = harness(List.of(LAST_HOUR), List.of(COUNT), 1 << 22, 512);
    harness.settleAt(START);

    add(harness, new Event("u", START - 20 * MINUTE, 1), 0);
    add(harness, new Event("u", START - HOUR - 1, 1), 0);
    harness.settleAt(START + 40 * MINUTE);
    assertThat(harness.table.get("u")).containsExactly(1L);

    harness.settleAt(START + 40 * MINUTE + 1);
    assertThat(harness.table.get("u")).containsExactly(0L);
  }

  @Example
  void restoredStateExpiresAndLeavesNoPages() {
    WindowHarness harness = harness(EXPIRING, AGGREGATES, 1 << 22, 64);
    List<Event> events = randomEvents(400, START, new Random(3));
    events.forEach(event -> add(harness, event, Long.MAX_VALUE));
    harness.checkpoint();
    assertThat(harness.store.size()).isGreaterThan(100);

    harness.restore();
    harness.settleAt(START + 72 * HOUR);
    harness.checkpoint();

    compare(harness.table, events, EXPIRING, START + 72 * HOUR);
    assertThat(harness.store.size()).isZero();
  }

  private static void compare(
      Map<String, Object[]> table, List<Event> events, List<Window> windows, long clock) {
    Map<String, List<Event>> byUser = events.stream().collect(groupingBy(Event::user));
    assertThat(table.keySet()).isEqualTo(byUser.keySet());
    byUser.forEach(
        (user, own) -> {
          long asOf = Math.max(clock, own.stream().mapToLong(Event::time).max().orElseThrow() + 1);
          List<Object> expected = new ArrayList<>();
          for (Window window : windows) {
            List<Event> inside =
                own.stream().filter(event -> window.covers().test(event.time(), asOf)).toList();
            AGGREGATES.forEach(aggregate -> expected.add(aggregate.over().apply(inside)));
          }
          assertThat(Arrays.asList(table.get(user)))
              .as("%s as of %s", user, Instant.ofEpochMilli(asOf))
              .isEqualTo(expected);
        });
  }

  /** Most events are recent, some are up to two days late, and some are ahead of the clock. */
  private static List<Event> randomEvents(int count, long clock, Random random) {
    List<Event> events = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long lateness = random.nextLong(random.nextInt(4) == 0 ? 48 * HOUR : 3 * HOUR);
      long time = nearAnEdge(clock + 2 * HOUR - lateness, random);
      events.add(new Event("u" + random.nextInt(1 + random.nextInt(5)), time, random.nextInt(40)));
    }
    return events;
  }

  /** Rounds the instant to within a millisecond of a quarter hour, where windows' edges fall. */
  private static long nearAnEdge(long instant, Random random) {
    return floor(instant, 15 * MINUTE) + random.nextInt(3) - 1;
  }

  private static void add(WindowHarness harness, Event event, long pauseMillis) {
    harness.add(new Object[] {event.user(), event.n()}, event.time(), pauseMillis);
  }

  /** Runs a view that has one feature for each pair of a window and an aggregate. */
  private static WindowHarness harness(
      List<Window> windows, List<Aggregate> aggregates, long cacheBytes, int pageBytes) {
    ColumnReference user = new ColumnReference(0, ValueType.STRING, "user");
    ColumnReference n = new ColumnReference(1, ValueType.BIGINT, "n");
    List<Measure> measures = new ArrayList<>();
    Map<Integer, Branch.Term> terms = new HashMap<>();
    List<Feature> features = new ArrayList<>();
    for (Window window : windows) {
      for (Aggregate aggregate : aggregates) {
        int index = measures.size();
        String name = "f" + index;
        measures.add(new Measure(aggregate.call(), window.bounds(), name));
        terms.put(index, new Branch.Term(List.of(n), null, name));
        var value = new ColumnReference(1 + index, aggregate.call().resultType(), name);
        features.add(new Feature(name, value, List.of(index), name, name));
      }
    }
    View view =
        new View(
            "v",
            List.of(new Column("user", user.type())),
            new View.Clauses("user", null),
            List.of(new Branch("e", List.of(), List.of(user), null, terms)),
            measures,
            features);
    return new WindowHarness(view, new WindowOptions(cacheBytes, pageBytes, Long.MAX_VALUE, true));
  }

  private static Aggregate aggregate(
      AggregateFunction function,
      ValueType result,
      Function<List<Event>, Object> over,
      Number... constants) {
    return new Aggregate(
        new AggregateCall(function, List.of(ValueType.BIGINT), List.of(constants), result, LONDON),
        over);
  }

  private static Window window(Bound lower, Bound upper, BiPredicate<Long, Long> covers) {
    return new Window(
        new TimeWindow(
            lower == null ? List.of() : List.of(lower), upper == null ? List.of() : List.of(upper)),
        covers);
  }

  private static Bound ago(long length, long step, boolean after) {
    return new Bound(length, Step.of(step, LONDON), after);
  }

  private static long floor(long instant, long step) {
    return instant - instant % step;
  }

  private static LocalDate date(long instant) {
    return LocalDate.ofInstant(Instant.ofEpochMilli(instant), LONDON);
  }

  private static LongStream values(List<Event> events) {
    return events.stream().mapToLong(Event::n);
  }

  private static Double median(List<Event> events) {
    long[] sorted = values(events).sorted().toArray();
    int size = sorted.length;
    return size == 0 ? null : (sorted[(size - 1) / 2] + sorted[size / 2]) / 2.0;
  }

  private static List<Long> threeMostFrequent(List<Event> events) {
    Map<Long, Long> counts = events.stream().collect(groupingBy(Event::n, counting()));
    Comparator<Long> order =
        Comparator.<Long>comparingLong(n -> -counts.get(n)).thenComparingLong(n -> n);
    return counts.isEmpty() ? null : counts.keySet().stream().sorted(order).limit(3).toList();
  }
}
