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
import static dev.footfall.window.WindowsAgainstDuckDbTest.compare;
import static dev.footfall.window.WindowsAgainstDuckDbTest.compile;

import dev.footfall.feature.View;
import dev.footfall.window.RandomDefinitions.Spelling;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/**
 * Compares random views over inner groups and over the last N rows with DuckDB's answer. Events
 * arrive out of order, the job crashes, and the clock runs on until they have expired.
 */
class NestingAgainstDuckDbTest {
  private static final int FEATURES = 14;

  @Property(tries = 20, seed = "2001", shrinking = ShrinkingMode.OFF)
  void aViewOfInnerGroupsHoldsWhatTheQueryReturns(@ForAll long seed) throws SQLException {
    Random random = new Random(seed);
    play(RandomDefinitions.over(RandomNesting.groups(random), FEATURES, random), random);
  }

  @Property(tries = 20, seed = "2002", shrinking = ShrinkingMode.OFF)
  void aViewOfTheLastRowsHoldsWhatTheQueryReturns(@ForAll long seed) throws SQLException {
    Random random = new Random(seed);
    play(
        RandomNesting.withRowBounds(
            RandomDefinitions.over(RandomNesting.newestRows(random), FEATURES, random), random),
        random);
  }

  @Property(tries = 10, seed = "2003", shrinking = ShrinkingMode.OFF)
  void theTableHasOnlyTheRowsThatMeetTheHaving(@ForAll long seed) throws SQLException {
    Random random = new Random(seed);
    Spelling rows = random.nextBoolean() ? RandomNesting.groups(random) : Spelling.same("behavior");
    String recent = "COUNT(*) FILTER (WHERE event_time >= AGO('30h', '1h'))";
    play(
        RandomDefinitions.over(rows, 3, random)
            .having(
                pick(
                    List.of(recent + " > 4", recent + " < 4", "MAX(n) > 8 OR user_id = 'u3'"),
                    random)),
        random);
  }

  @Property(tries = 10, seed = "2004", shrinking = ShrinkingMode.OFF)
  void anUpgradeKeepsWhatItCanAndFillsTheRest(@ForAll long seed) throws SQLException {
    Random random = new Random(seed);
    RandomDefinitions after =
        RandomDefinitions.over(
            random.nextBoolean() ? RandomNesting.groups(random) : RandomNesting.newestRows(random),
            8,
            random);
    RandomDefinitions before =
        random.nextInt(3) > 0
            ? after.only(i -> i % 2 == 0)
            : new RandomDefinitions(
                after.zone(), after.features(), RandomNesting.groups(random), "");
    View old = compile(before);
    View view = compile(after);
    long start = pick(STARTS, random).toEpochMilli();
    List<Object[]> events = events(start, random);
    List<Object[]> history = events.subList(0, events.size() / 2);
    WindowHarness harness = new WindowHarness(old, RandomEvents.options(random));
    playWithCrashes(harness, history, start + SPAN / 2, random);
    harness.checkpoint();

    harness.restore(view);
    harness.table.clear();
    BitSet added = new BitSet();
    for (int i = 0; i < view.measures().size(); i++) {
      added.set(i, !old.manifest().measures().contains(view.measures().get(i).fingerprint()));
    }
    harness.windows.withhold(added);
    for (int i = 0; i < history.size(); i++) {
      harness.addPast(history.get(i), time(history.get(i)), added);
      Object[] live = events.get(history.size() + i);
      harness.add(live, time(live), Long.MAX_VALUE);
    }
    harness.windows.withhold(new BitSet());
    harness.windows.scanAndRefresh(true).finish();
    harness.settleAt(start + SPAN);

    try (DuckAnswer duck = new DuckAnswer(after)) {
      duck.add(events);
      compare(after, harness.table, duck.at(start + SPAN));
    }
  }

  private static void play(RandomDefinitions definitions, Random random) throws SQLException {
    WindowHarness harness = new WindowHarness(compile(definitions), RandomEvents.options(random));
    long clock = pick(STARTS, random).toEpochMilli();
    List<Object[]> events = events(clock, random);
    try (DuckAnswer duck = new DuckAnswer(definitions)) {
      for (int round = 0; round < ROUNDS + 3; round++) {
        clock += roundOff(random.nextLong(3 * SPAN / ROUNDS), random);
        long now = clock;
        List<Object[]> batch =
            events.stream().filter(event -> time(event) < now).limit(EVENTS_A_ROUND).toList();
        events.removeAll(batch);
        playWithCrashes(harness, batch, clock, random);
        if (!batch.isEmpty()) {
          duck.add(batch);
        }
        compare(definitions, harness.table, duck.at(clock));
      }
    }
  }
}
