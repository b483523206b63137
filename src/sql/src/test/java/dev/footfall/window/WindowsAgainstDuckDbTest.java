package dev.footfall.window;

import static dev.footfall.window.RandomDefinitions.pick;
import static dev.footfall.window.RandomEvents.EVENTS_A_ROUND;
import static dev.footfall.window.RandomEvents.ROUNDS;
import static dev.footfall.window.RandomEvents.SPAN;
import static dev.footfall.window.RandomEvents.STARTS;
import static dev.footfall.window.RandomEvents.events;
import static dev.footfall.window.RandomEvents.playWithCrashes;
import static dev.footfall.window.RandomEvents.roundOff;
import static dev.footfall.window.RandomEvents.time;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.feature.Feature;
import dev.footfall.feature.View;
import dev.footfall.sql.DefinitionCompiler;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/**
 * Runs random definitions over random events in random order, with small pages, small caches and
 * crashes. The table that the writes build up must match DuckDB's answer, even for idle keys.
 */
class WindowsAgainstDuckDbTest {
  @Property(tries = 20, seed = "20240331", shrinking = ShrinkingMode.OFF)
  void theTableHoldsWhatTheQueryReturns(@ForAll long seed) throws SQLException {
    Random random = new Random(seed);
    RandomDefinitions definitions = RandomDefinitions.of(random);

    WindowHarness harness = new WindowHarness(compile(definitions), RandomEvents.options(random));
    long clock = pick(STARTS, random).toEpochMilli();
    List<Object[]> events = events(clock, random);

    try (DuckAnswer duck = new DuckAnswer(definitions)) {
      for (int round = 0; round < ROUNDS + 3; round++) {
        List<Object[]> batch =
            events.stream().skip((long) round * EVENTS_A_ROUND).limit(EVENTS_A_ROUND).toList();
        clock += roundOff(random.nextLong(2 * SPAN / ROUNDS), random);
        playWithCrashes(harness, batch, clock, random);
        if (!batch.isEmpty()) {
          duck.add(batch);
        }
        compare(definitions, harness.table, duck.at(clock));
      }
    }
  }

  @Property(tries = 6, seed = "5", shrinking = ShrinkingMode.OFF)
  void measuresFilledBesideLiveEventsAreAsIfTheyHadAlwaysBeenThere(@ForAll long seed)
      throws SQLException {
    Random random = new Random(seed);
    RandomDefinitions definitions = RandomDefinitions.of(random);
    View view = compile(definitions);
    int kept = random.nextInt(view.measures().size());
    long start = pick(STARTS, random).toEpochMilli();
    List<Object[]> events = events(start, random);
    List<Object[]> history = new ArrayList<>(events.subList(0, events.size() / 2));
    WindowHarness harness =
        new WindowHarness(
            firstMeasures(view, kept), new WindowOptions(20_000, 100, Long.MAX_VALUE, true));
    playWithCrashes(harness, history, start + SPAN / 2, random);
    harness.checkpoint();

    harness.restore(view);
    BitSet added = new BitSet();
    added.set(kept, view.measures().size());
    harness.windows.withhold(added);
    Collections.shuffle(history, random);
    for (int i = 0; i < history.size(); i++) {
      harness.addPast(history.get(i), time(history.get(i)), added);
      Object[] live = events.get(history.size() + i);
      harness.add(live, time(live), pick(List.of(0L, Long.MAX_VALUE), random));
      if (random.nextInt(60) == 0) {
        harness.settleAt(start + SPAN / 2 + SPAN / 2 * i / history.size());
        harness.checkpoint();
        harness.restore();
        harness.windows.withhold(added);
      }
    }
    int last =
        IntStream.range(0, view.features().size())
            .filter(i -> view.features().get(i).measures().contains(view.measures().size() - 1))
            .findFirst()
            .orElseThrow();
    harness.windows.scanAndRefresh(true).finish();
    assertThat(harness.table.values()).allMatch(row -> row[last] == null);
    harness.windows.withhold(new BitSet());
    harness.windows.scanAndRefresh(true).finish();
    harness.settleAt(start + SPAN);

    try (DuckAnswer duck = new DuckAnswer(definitions)) {
      duck.add(events);
      compare(definitions, harness.table, duck.at(start + SPAN));
    }
  }

  @Property(tries = 5, seed = "11", shrinking = ShrinkingMode.OFF)
  void eventsThatAreDatedAheadCountFromTheirTimeOn(@ForAll long seed) throws SQLException {
    Random random = new Random(seed);
    RandomDefinitions definitions = RandomDefinitions.of(random);
    WindowHarness harness =
        new WindowHarness(
            compile(definitions), new WindowOptions(20_000, 100, Long.MAX_VALUE, true, true));
    long start = pick(STARTS, random).toEpochMilli();
    List<Object[]> events = events(start, random);
    harness.wall = start;
    harness.settleAt(start);
    events.forEach(event -> harness.add(event, time(event), Long.MAX_VALUE));
    try (DuckAnswer duck = new DuckAnswer(definitions)) {
      for (int third = 0; third < 3; third++) {
        long from = harness.wall;
        harness.checkpoint();
        harness.restore();
        harness.wall += SPAN / 3;
        harness.settleAt(harness.wall);
        duck.add(
            events.stream()
                .filter(event -> time(event) >= from && time(event) < harness.wall)
                .toList());
        compare(definitions, harness.table, duck.at(harness.wall));
      }
    }
  }

  @Property(tries = 5, seed = "7", shrinking = ShrinkingMode.OFF)
  void arrivalOrderChangesNotEvenALastBit(@ForAll long seed) {
    Random random = new Random(seed);
    View view = compile(RandomDefinitions.of(random));
    long start = STARTS.get(0).toEpochMilli();
    List<Object[]> events = events(start, random);
    List<WindowHarness> harnesses = new ArrayList<>();
    for (int pageBytes : new int[] {32, 512}) {
      WindowHarness harness =
          new WindowHarness(view, new WindowOptions(9_000, pageBytes, 1, pageBytes == 32));
      Collections.shuffle(events, random);
      events.forEach(event -> harness.add(event, time(event), Long.MAX_VALUE));
      harness.windows.advance(start + SPAN);
      if (pageBytes == 32) {
        harness.settleAt(start + SPAN);
      } else {
        harness.windows.writeAll();
      }
      harnesses.add(harness);
    }

    assertThat(harnesses.get(0).table)
        .isNotEmpty()
        .containsExactlyInAnyOrderEntriesOf(harnesses.get(1).table);
  }

  @Property(tries = 6, seed = "20", shrinking = ShrinkingMode.OFF)
  void retractedEventsAreAsIfTheyHadNeverCome(@ForAll long seed) throws SQLException {
    Random random = new Random(seed);
    RandomDefinitions definitions = RandomDefinitions.of(random);
    View view = compile(definitions);
    BitSet measures = new BitSet();
    measures.set(0, view.measures().size());
    BitSet remaining = new BitSet();
    WindowHarness harness =
        new WindowHarness(view, new WindowOptions(20_000, 100, Long.MAX_VALUE, true, true));
    long start = pick(STARTS, random).toEpochMilli();
    List<Object[]> events = events(start, random);
    // The last tenth of the events is dated ahead.
    harness.wall = start + SPAN * 9 / 10;
    harness.settleAt(start + SPAN / 2);
    events.forEach(event -> harness.add(event, time(event), Long.MAX_VALUE));
    harness.settleAt(harness.wall);
    List<Object[]> kept = new ArrayList<>();
    int rarity = pick(List.of(3, 40), random);
    for (Object[] event : events) {
      if (random.nextInt(rarity) == 0) {
        remaining.or(harness.retract(event, time(event), measures));
      } else {
        kept.add(event);
      }
    }
    harness.checkpoint();
    harness.restore();
    harness.wall = start + SPAN;
    harness.settleAt(harness.wall);

    assertThat(remaining.stream())
        .noneMatch(measure -> view.measures().get(measure).call().subtracts());
    Predicate<Integer> exact =
        i -> view.features().get(i).measures().stream().noneMatch(remaining::get);
    harness.table.replaceAll(
        (user, row) ->
            IntStream.range(0, row.length).boxed().filter(exact).map(i -> row[i]).toArray());
    try (DuckAnswer duck = new DuckAnswer(definitions.only(exact))) {
      duck.add(kept);
      compare(definitions.only(exact), harness.table, duck.at(harness.wall));
    }
  }

  @Example
  void everyAggregateIsCompared() {
    assertThat(compile(RandomDefinitions.of(new Random(1))).measures())
        .extracting(measure -> measure.call().function())
        .containsAll(EnumSet.complementOf(EnumSet.of(AggregateFunction.ROW_NUMBER)));
  }

  static View compile(RandomDefinitions definitions) {
    ClassLoader loader = WindowsAgainstDuckDbTest.class.getClassLoader();
    return DefinitionCompiler.compile(definitions.file(), "random.sql", loader).views().get(0);
  }

  private static View firstMeasures(View view, int count) {
    List<Feature> features =
        view.features().stream()
            .filter(feature -> feature.measures().stream().allMatch(index -> index < count))
            .toList();
    return new View(
        view.name(),
        view.keys(),
        view.clauses(),
        view.branches(),
        view.measures().subList(0, count),
        features);
  }

  static void compare(
      RandomDefinitions definitions, Map<String, Object[]> ours, Map<String, List<Object>> duck) {
    assertThat(ours.keySet()).as(definitions::file).isEqualTo(duck.keySet());
    duck.forEach(
        (user, expected) -> {
          for (int i = 0; i < expected.size(); i++) {
            Object actual = ours.get(user)[i];
            assertThat(same(expected.get(i), actual))
                .as(
                    "%s of %s in %s is %s, but DuckDB says %s",
                    definitions.features().get(i).ours() + " over " + definitions.rows().ours(),
                    user,
                    definitions.zone(),
                    actual,
                    expected.get(i))
                .isTrue();
          }
        });
  }

  private static boolean same(Object expected, Object actual) {
    if (expected instanceof Number want && actual instanceof Number got) {
      double error = Math.abs(want.doubleValue() - got.doubleValue());
      return want.equals(got) || error <= 1e-6 + 1e-9 * Math.abs(want.doubleValue());
    } else if (expected instanceof List<?> want && actual instanceof List<?> got) {
      return want.size() == got.size()
          && IntStream.range(0, want.size()).allMatch(i -> same(want.get(i), got.get(i)));
    } else if (expected instanceof Map<?, ?> want && actual instanceof Map<?, ?> got) {
      return want.keySet().equals(got.keySet())
          && want.keySet().stream().allMatch(key -> same(want.get(key), got.get(key)));
    }
    return Arrays.equals(new Object[] {expected}, new Object[] {actual});
  }
}
