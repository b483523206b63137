package dev.footfall.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.feature.View;
import dev.footfall.sql.DefinitionCompiler;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class TrialWindowsTest {
  private static final ClassLoader CODE = TrialWindowsTest.class.getClassLoader();
  private static final List<View> VIEWS =
      DefinitionCompiler.compile(
              """
              CREATE TABLE sale (user_id STRING, event_time TIMESTAMP_LTZ(3), price INT)
              WITH ('connector' = 'footfall', 'topic' = 'sales', 'format' = 'json');
              CREATE VIEW plain AS SELECT user_id, COUNT(DISTINCT price) AS prices, MEDIAN(price) AS middle,
                LAST_N(price, 3) AS newest, SESSION_COUNT(event_time, '1s') AS sessions
              FROM sale WHERE event_time >= AGO('10m') GROUP BY user_id;
              CREATE VIEW grouped AS SELECT user_id, MAX(n) AS most, COUNT(*) AS prices FROM (
                SELECT user_id, price, COUNT(*) AS n FROM sale WHERE event_time >= AGO('10m')
                GROUP BY user_id, price) GROUP BY user_id;
              CREATE VIEW ranked AS SELECT user_id, SUM(price) AS total FROM (
                SELECT user_id, price, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY event_time DESC) AS place
                FROM sale) WHERE place <= 50 GROUP BY user_id;
              """,
              "features.sql",
              CODE)
          .views();

  @ParameterizedTest(name = "view {index}")
  @FieldSource("VIEWS")
  void windowsThatHaveHadTrialsEqualWindowsThatNeverDid(View view) {
    Random random = new Random(1);
    Projection projection = new Projection(view, view.branches().get(0), CODE);
    TrialWindows tried = new TrialWindows(view, CODE);
    ViewWindows untouched = ViewWindows.inMemory(view, CODE);
    for (long now = 1_000_000; now < 3_000_000; now += 200_000) {
      List<AggregateInput> kept = events(projection, random, now);
      List<AggregateInput> undone = events(projection, random, now + 300_000);
      long later = now + 400_000;
      tried.trial(
          () -> {
            tried.trial(() -> valuesAfter(tried.windows(), kept, later));
            return valuesAfter(tried.windows(), undone, later);
          });

      assertThat(valuesAfter(tried.windows(), kept, now))
          .isEqualTo(valuesAfter(untouched, kept, now));
    }
  }

  private static List<AggregateInput> events(Projection projection, Random random, long before) {
    List<AggregateInput> events = new ArrayList<>();
    for (int i = 0; i < 400; i++) {
      long time = before - 1 - random.nextInt(300_000);
      Object[] row = {"ann", Instant.ofEpochMilli(time), random.nextInt(2_000), "sale"};
      events.add(Objects.requireNonNull(projection.project(row, time)));
    }
    return events;
  }

  private static @Nullable Object[] valuesAfter(
      ViewWindows windows, List<AggregateInput> events, long asOf) {
    events.forEach(event -> windows.add(event, Long.MAX_VALUE));
    return windows.at("ann", asOf).values();
  }
}
