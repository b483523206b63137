package dev.footfall.window;

import static dev.footfall.window.RandomDefinitions.pick;
import static dev.footfall.window.RandomEvents.EVENTS_A_ROUND;
import static dev.footfall.window.RandomEvents.ROUNDS;
import static dev.footfall.window.RandomEvents.SPAN;
import static dev.footfall.window.RandomEvents.STARTS;
import static java.util.stream.Collectors.joining;

import dev.footfall.testing.FeatureDriver;
import dev.footfall.window.RandomChanges.Change;
import dev.footfall.window.RandomDefinitions.Spelling;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/**
 * Sends random change logs, and compares random views over their tables, and over joins to them,
 * with DuckDB's answer at several instants.
 */
class KeyedTablesAgainstDuckDbTest {
  private static final int FEATURES = 12;
  private static final int USERS = 12;
  private static final String LIST = String.join(", ", RandomChanges.COLUMNS);
  private static final String CLICKS = "SELECT " + LIST + " FROM clicks";

  @Property(tries = 30, seed = "2101", shrinking = ShrinkingMode.OFF)
  void aViewOfAKeyedTableHoldsWhatTheQueryReturnsOverItsCurrentRows(@ForAll long seed)
      throws SQLException {
    Random random = new Random(seed);
    RandomChanges orders = RandomChanges.of("orders", random);
    RandomDefinitions view = view(random);
    String rows =
        (random.nextInt(3) == 0 ? CLICKS + " UNION ALL " : "") + "SELECT " + LIST + " FROM orders";
    long start = pick(STARTS, random).toEpochMilli();
    // An inner group with no time is left out of LAST_N and the like, which DuckDB's text is not.
    List<Change> log =
        RandomChanges.log(start, 70, !view.rows().ours().endsWith("grouped"), random);
    List<Object[]> events = RandomEvents.events(start, random);
    try (Both both =
        new Both(view, List.of(orders), new Spelling(rows, rows + " WHERE until = 'infinity'"))) {
      for (int sent = 0; sent < log.size(); sent += EVENTS_A_ROUND) {
        long clock = log.get(sent + EVENTS_A_ROUND - 1).time() + 1;
        List<Object[]> past =
            events.stream().filter(event -> RandomEvents.time(event) < clock).limit(20).toList();
        events.removeAll(past);
        both.send(orders, RandomChanges.delivered(log, sent, sent + EVENTS_A_ROUND, random));
        both.send(past);
        both.compareAt(clock);
      }
      both.compareAt(start + SPAN + random.nextLong(SPAN / 2));
    }
  }

  @Property(tries = 20, seed = "2102", shrinking = ShrinkingMode.OFF)
  void anEventJoinsTheVersionOfItsTime(@ForAll long seed) throws SQLException {
    Random random = new Random(seed);
    List<RandomChanges> tables =
        List.of(RandomChanges.of("product", random), RandomChanges.of("maker", random));
    long start = pick(STARTS, random).toEpochMilli();
    try (Both both = new Both(view(random), tables, joined(tables, random))) {
      for (RandomChanges table : tables) {
        List<Change> log = RandomChanges.log(start, 12, true, random);
        both.send(table, RandomChanges.delivered(log, 0, log.size(), random));
      }
      both.send(RandomEvents.events(start, random));
      both.compareAt(start + SPAN + 1);
      both.compareAt(start + SPAN + 1 + random.nextLong(SPAN / ROUNDS));
    }
  }

  private static RandomDefinitions view(Random random) {
    Spelling rows =
        switch (random.nextInt(3)) {
          case 0 -> RandomNesting.groups(random);
          case 1 -> RandomNesting.newestRows(random);
          default -> Spelling.same("behavior");
        };
    return RandomNesting.withRowBounds(RandomDefinitions.over(rows, FEATURES, random), random);
  }

  /** Returns up to three joins, with each column but the time taken from any of the tables. */
  private static Spelling joined(List<RandomChanges> tables, Random random) {
    String events =
        pick(
            List.of(
                "clicks",
                "clicks",
                "("
                    + CLICKS
                    + " UNION ALL "
                    + CLICKS.replace(" n,", " n + 1,")
                    + " WHERE price > 20)"),
            random);
    StringBuilder ours = new StringBuilder(events + " e");
    StringBuilder duck = new StringBuilder(events + " e");
    List<String> aliases = new ArrayList<>(List.of("e"));
    for (int i = random.nextInt(3); i >= 0; i--) {
      String on =
          (pick(
                      List.of(
                          "#.id = @.n",
                          "@.n = #.id",
                          "#.id = @.n * 0.5",
                          "#.id = CAST(@.n AS DOUBLE) - 1"),
                      random)
                  + pick(List.of(" AND #.part = e.event_type", " AND 'buy' = #.part"), random)
                  + pick(
                      List.of("", "", " AND #.price > @.price", " AND (#.item IS NULL OR #.n > 0)"),
                      random))
              .replace("@", pick(aliases, random))
              .replace("#", "j" + i);
      String join =
          pick(List.of(" LEFT", " LEFT", ""), random) + " JOIN " + pick(tables, random).name();
      ours.append("%s FOR SYSTEM_TIME AS OF e.event_time AS j%d ON %s".formatted(join, i, on));
      duck.append(
          "%s j%d ON %s AND j%2$d.since <= e.event_time AND e.event_time < j%2$d.until"
              .formatted(join, i, on));
      aliases.add("j" + i);
    }
    String select =
        RandomChanges.COLUMNS.stream()
            .map(
                column ->
                    (column.equals("event_time") ? "e" : pick(aliases, random)) + "." + column)
            .collect(joining(", ", "SELECT ", " FROM "));
    return new Spelling(
        select + ours, "SELECT * FROM (" + select + duck + ") WHERE user_id IS NOT NULL");
  }

  /** One view in the driver and in DuckDB, over a query that both call {@code behavior}. */
  private static final class Both implements AutoCloseable {
    private final RandomDefinitions view;
    private final String file;
    private final FeatureDriver driver;
    private final DuckAnswer duck;

    Both(RandomDefinitions view, List<RandomChanges> tables, Spelling rows) throws SQLException {
      this.view = view;
      file =
          """
          SET 'table.local-time-zone' = '%s';
          CREATE TABLE clicks (%s) WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'json');
          %sCREATE TEMPORARY VIEW behavior AS %s;
          CREATE VIEW v AS SELECT user_id, %s FROM %s GROUP BY user_id;
          """
              .formatted(
                  view.zone(),
                  RandomDefinitions.COLUMNS,
                  tables.stream().map(table -> table.declaration().ours()).collect(joining()),
                  rows.ours(),
                  view.selectList(),
                  view.rows().ours());
      driver = FeatureDriver.ofText(file);
      duck = new DuckAnswer(view);
      duck.execute(
          "SET default_null_order = 'nulls_first_on_asc_last_on_desc'; ALTER TABLE behavior RENAME TO clicks");
      for (RandomChanges table : tables) {
        duck.execute(table.declaration().duck());
      }
      duck.execute("CREATE VIEW behavior AS " + rows.duck());
    }

    void send(RandomChanges table, List<Change> changes) throws SQLException {
      changes.forEach(change -> driver.send(table.name(), change.json()));
      duck.execute(table.insert(changes));
    }

    void send(List<Object[]> events) throws SQLException {
      events.forEach(event -> driver.send("clicks", "{" + RandomChanges.fields(event) + "}"));
      if (!events.isEmpty()) {
        duck.execute(RandomChanges.insertEvents(events));
      }
    }

    void compareAt(long clock) throws SQLException {
      driver.advanceTo(Instant.ofEpochMilli(clock).toString());
      Map<String, Object[]> ours = new HashMap<>();
      for (int user = 0; user < USERS; user++) {
        Map<String, Object> features = driver.features("v", "u" + user);
        // The first feature counts the rows, and SQL has no group without any.
        if (!features.get("stat:f0").equals(0L)) {
          ours.put("u" + user, features.values().toArray());
        }
      }
      try {
        WindowsAgainstDuckDbTest.compare(view, ours, duck.exactlyAt(clock));
      } catch (AssertionError failure) {
        throw new AssertionError(failure.getMessage() + "\nin this file:\n" + file, failure);
      }
    }

    @Override
    public void close() throws SQLException {
      duck.close();
    }
  }
}
