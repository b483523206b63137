package dev.footfall.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.testing.FeatureDriver;
import dev.footfall.window.RandomDefinitions.Spelling;
import dev.footfall.window.RandomTable.Identity;
import java.sql.SQLException;
import java.time.Duration;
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
 * Sends random records to several tables, and compares a random view of their UNION ALL with
 * DuckDB's answer. Events of different tables often have the same user, id and time.
 */
class UnionsAgainstDuckDbTest {
  private static final long START = Instant.parse("2024-03-28T00:00:00Z").toEpochMilli();
  private static final long SPAN = Duration.ofDays(4).toMillis();
  private static final int USERS = 5;
  private static final int EVENTS = 150;

  @Property(tries = 30, seed = "19", shrinking = ShrinkingMode.OFF)
  void aViewOfSeveralTablesHoldsWhatTheQueryReturns(@ForAll long seed) throws SQLException {
    Random random = new Random(seed);
    RandomUnion union = RandomUnion.of(random);
    try (DuckAnswer duck = new DuckAnswer(union.view())) {
      FeatureDriver driver = FeatureDriver.ofText(union.file());
      duck.execute(union.duckSchema());
      List<Identity> identities = new ArrayList<>();
      for (int i = 0; i < EVENTS; i++) {
        identities.add(
            new Identity(
                "u" + random.nextInt(USERS),
                "e" + i,
                START + random.nextLong(SPAN) / 60_000 * 60_000));
      }
      for (RandomTable table : union.tables()) {
        duck.execute(table.insert(send(table, identities, driver, random)));
      }
      for (long clock : new long[] {START + SPAN, START + SPAN + random.nextLong(SPAN / 2)}) {
        driver.advanceTo(Instant.ofEpochMilli(clock).toString());
        compare(union, driver, duck.at(clock));
      }
    } catch (AssertionError | RuntimeException failure) {
      throw new AssertionError(failure.getMessage() + "\nin this file:\n" + union.file(), failure);
    }
  }

  /** Sends some records twice, and returns the rows that should count. */
  private static List<String> send(
      RandomTable table, List<Identity> identities, FeatureDriver driver, Random random) {
    List<String> rows = new ArrayList<>();
    for (Identity identity : identities) {
      Spelling event = table.event(identity, random);
      int copies = RandomDefinitions.pick(List.of(0, 0, 1, 1, 1, 2), random);
      for (int copy = 0; copy < copies; copy++) {
        driver.send(table.name(), event.ours());
        if (copy == 0 || !table.has("event_id")) {
          rows.add(event.duck());
        }
      }
    }
    return rows;
  }

  private static void compare(
      RandomUnion union, FeatureDriver driver, Map<String, List<Object>> duck) {
    Map<String, Object[]> ours = new HashMap<>();
    for (int user = 0; user < USERS; user++) {
      Map<String, Object> features = driver.features("v", "u" + user);
      assertThat(features).hasSameSizeAs(union.view().features());
      // The first feature counts the rows, and SQL has no group without any.
      if (!features.get("stat:f0").equals(0L)) {
        ours.put("u" + user, features.values().toArray());
      }
    }
    WindowsAgainstDuckDbTest.compare(union.view(), ours, duck);
  }
}
