package dev.footfall.window;

import static dev.footfall.window.RandomDefinitions.pick;
import static dev.footfall.window.RandomEvents.SPAN;
import static dev.footfall.window.RandomEvents.STARTS;
import static dev.footfall.window.RandomEvents.time;
import static dev.footfall.window.WindowsAgainstDuckDbTest.compare;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.feature.View;
import dev.footfall.schema.Profile;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.window.RandomDefinitions.Spelling;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/**
 * Inserts, updates, moves and deletes random rows under random views, with small pages, small
 * caches and crashes. The rows are dated days before and after the clock, and some changes are
 * ahead of it. The table must hold DuckDB's answer over the rows that then exist.
 */
class KeyedRowsAgainstDuckDbTest {
  private static final ClassLoader CODE = KeyedRowsAgainstDuckDbTest.class.getClassLoader();
  private static final int ROUNDS = 5;
  private static final int IDS = 150;
  private static final long AHEAD = 240_000;

  /** Either row is null if the key has none. */
  private record Update(int id, long since, Object[] before, Object[] after) {}

  @Property(tries = 4, seed = "2101", shrinking = ShrinkingMode.OFF)
  void everyExactAggregateFollowsTheRows(@ForAll long seed) throws SQLException {
    Random random = new Random(seed);
    play(RandomDefinitions.over(Spelling.same("behavior"), 50, random), random);
  }

  @Property(tries = 8, seed = "2102", shrinking = ShrinkingMode.OFF)
  void aKeyHasARowWhileItHasRowsThatPassNoFilter(@ForAll long seed) throws SQLException {
    Random random = new Random(seed);
    play(RandomDefinitions.over(Spelling.same("behavior"), 3, random).only(i -> i > 0), random);
  }

  @Property(tries = 4, seed = "2103", shrinking = ShrinkingMode.OFF)
  void innerGroupsFollowTheRows(@ForAll long seed) throws SQLException {
    Random random = new Random(seed);
    play(RandomDefinitions.over(RandomNesting.groups(random), 12, random), random);
  }

  @Property(tries = 8, seed = "2104", shrinking = ShrinkingMode.OFF)
  void aRankedRowThatLeavesLetsTheNextOneIn(@ForAll long seed) throws SQLException {
    Random random = new Random(seed);
    play(
        RandomNesting.withRowBounds(
            RandomDefinitions.over(RandomNesting.newestRows(random), 12, random), random),
        random);
  }

  @Property(tries = 4, seed = "2105", shrinking = ShrinkingMode.OFF)
  void measuresThatAreFilledWhileTheRowsChangeEndUpRight(@ForAll long seed) throws SQLException {
    Random random = new Random(seed);
    Spelling rows = random.nextBoolean() ? Spelling.same("behavior") : RandomNesting.groups(random);
    RandomDefinitions definitions = RandomDefinitions.over(rows, 12, random);
    View old = compile(definitions.only(i -> i % 3 == 1));
    View view = compile(definitions);
    long clock = pick(STARTS, random).toEpochMilli() + SPAN / 2;
    Log log = new Log(clock - SPAN / 2, random);
    WindowHarness harness = harness(old, clock, random);
    log.next(300, clock - 1_000, clock).forEach(update -> send(harness, update, null, 0));
    harness.checkpoint();
    harness.restore(view);
    harness.table.clear();
    BitSet kept = new BitSet();
    BitSet added = new BitSet();
    for (int i = 0; i < view.measures().size(); i++) {
      (old.fingerprints().contains(view.fingerprints().get(i)) ? kept : added).set(i);
    }

    harness.windows.withhold(added);
    BitSet filled = new BitSet();
    for (int id = 0; id < IDS; id++) {
      Update live = log.next(1, clock - 1, clock).get(0);
      send(harness, live, filled.get(live.id()) ? null : kept, 0);
      filled.set(live.id());
      if (!filled.get(id)) {
        filled.set(id);
        send(harness, new Update(id, 0, null, log.newest.get(id)), added, 0);
      }
    }
    harness.windows.withhold(new BitSet());
    harness.windows.scanAndRefresh(true).finish();
    harness.settleAt(clock + 1);

    try (DuckAnswer duck = new DuckAnswer(definitions)) {
      compare(definitions, harness.table, log.answer(duck, clock + 1));
    }
  }

  private static void play(RandomDefinitions definitions, Random random) throws SQLException {
    View view = compile(definitions);
    long clock = pick(STARTS, random).toEpochMilli();
    Log log = new Log(clock, random);
    WindowHarness harness = harness(view, clock, random);
    try (DuckAnswer duck = new DuckAnswer(definitions)) {
      for (int round = 0; round < ROUNDS + 2; round++) {
        long from = clock;
        clock += AHEAD + RandomEvents.roundOff(random.nextLong(2 * SPAN / ROUNDS), random) + 1;
        harness.wall = clock - 1;
        List<Update> batch = new ArrayList<>(log.next(round < ROUNDS ? 150 : 0, from, clock));
        batch.addAll(log.next(round < ROUNDS ? 30 : 0, clock - 2, clock + AHEAD));
        sendWithACrash(harness, batch, random);
        harness.wall = clock;
        harness.settleAt(clock);
        compare(definitions, harness.table, log.answer(duck, clock));
      }
    }
    for (Map.Entry<Integer, Object[]> row : log.newest.entrySet()) {
      send(harness, new Update(row.getKey(), clock, row.getValue(), null), null, 0);
    }
    harness.settleAt(clock + 1);
    harness.checkpoint();
    assertThat(harness.table).isEmpty();
    assertThat(harness.store.size()).isZero();
  }

  private static void sendWithACrash(WindowHarness harness, List<Update> batch, Random random) {
    harness.checkpoint();
    if (random.nextInt(3) == 0) {
      batch.forEach(update -> send(harness, update, null, 0));
      harness.restore();
    }
    for (Update update : batch) {
      send(harness, update, null, random.nextInt(8) == 0 ? 0 : Long.MAX_VALUE);
      if (random.nextInt(40) == 0) {
        harness.windows.advance(Math.min(update.since(), harness.wall));
        harness.checkpoint();
      }
    }
  }

  /** Sends an update whose old row has counted in these measures, or whose new row is a fill's. */
  private static void send(WindowHarness harness, Update update, BitSet measures, long pause) {
    Map<String, List<RowChange.Part>> byKey = new HashMap<>();
    for (boolean enters : new boolean[] {false, true}) {
      Object[] row = enters ? update.after() : update.before();
      AggregateInput input = row == null ? null : harness.project(Arrays.copyOf(row, 9), time(row));
      if (input != null) {
        BitSet named = enters && update.since() > 0 ? null : measures;
        byKey
            .computeIfAbsent(input.key(), key -> new ArrayList<>())
            .add(new RowChange.Part(input, enters, named, update.since()));
      }
    }
    byKey.forEach(
        (key, parts) ->
            harness.windows.change(
                new RowChange(key, update.since(), parts), pause, Profile.NO_EVENT));
  }

  private static WindowHarness harness(View view, long clock, Random random) {
    WindowOptions sizes = RandomEvents.options(random);
    WindowHarness harness =
        new WindowHarness(
            view,
            new WindowOptions(sizes.cacheBytes(), sizes.pageBytes(), Long.MAX_VALUE, true, true));
    harness.wall = clock;
    harness.settleAt(clock);
    return harness;
  }

  private static View compile(RandomDefinitions definitions) {
    String keyed = RandomDefinitions.COLUMNS + ", id INT, PRIMARY KEY (id) NOT ENFORCED";
    String file = definitions.file().replace(RandomDefinitions.COLUMNS, keyed);
    return DefinitionCompiler.compile(file, "random.sql", CODE).views().get(0);
  }

  /** A random change log, in which each key's version times never go back. */
  private static final class Log {
    final Map<Integer, Object[]> newest = new HashMap<>();
    private final List<Update> all = new ArrayList<>();
    private final Map<Integer, Long> times = new HashMap<>();
    private final List<Object[]> rows;
    private final Random random;

    Log(long start, Random random) {
      this.random = random;
      rows = RandomEvents.events(start, random);
    }

    List<Update> next(int count, long from, long to) {
      return Stream.generate(() -> next(random.nextInt(IDS), random.nextLong(from, to)))
          .limit(count)
          .toList();
    }

    Map<String, List<Object>> answer(DuckAnswer duck, long asOf) throws SQLException {
      Map<Integer, Object[]> current = new HashMap<>();
      all.stream()
          .filter(update -> update.since() < asOf)
          .sorted(Comparator.comparingLong(Update::since))
          .forEach(update -> current.put(update.id(), update.after()));
      duck.execute("DELETE FROM behavior");
      duck.add(current.values().stream().filter(Objects::nonNull).toList());
      return duck.exactlyAt(asOf);
    }

    private Update next(int id, long time) {
      Object[] before = newest.get(id);
      Object[] after = random.nextInt(4) == 0 ? null : pick(rows, random);
      if (before != null && after != null && random.nextBoolean()) {
        int column = random.nextInt(after.length);
        Object value = after[column];
        after = before.clone();
        after[column] = value;
      }
      newest.put(id, after);
      Update update = new Update(id, times.merge(id, time, Math::max), before, after);
      all.add(update);
      return update;
    }
  }
}
