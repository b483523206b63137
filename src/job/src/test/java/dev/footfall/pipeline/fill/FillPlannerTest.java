package dev.footfall.pipeline.fill;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.store.meta.TableKey;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Tests what a job with several tables reads when it starts. Measure 0 counts every table, and
 * measure 1 only the table b. The tables a, b and c have the ids 0, 1 and 2.
 */
class FillPlannerTest {
  private static final Definitions TWO = compile("a", "b");
  private static final Definitions THREE = compile("a", "b", "c").continuing(TWO.manifest());
  private static final FillState RUNNING = plan(TWO, FillState.NONE, at(0, 0), at(1, 0));

  @Test
  void aNewPipelineReadsOnlyTheTablesThatHaveStoredEventsInOneScan() {
    assertThat(RUNNING.parts()).isEmpty();
    assertThat(describe(TWO, plan(TWO, FillState.NONE, at(0, 0), at(1, 7))))
        .containsExactly("replaces: table 1 {0, 1} below 7");
    assertThat(describe(TWO, plan(TWO, FillState.NONE, at(0, 5), at(1, 7))))
        .containsExactly("replaces: table 0 {0} below 5, table 1 {0, 1} below 7");
  }

  @Test
  void aNewTableWithNothingStoredWithholdsNoFeature() {
    FillState next = plan(THREE, RUNNING, at(0, 0), at(1, 0), at(2, 0));

    assertThat(next.parts()).isEmpty();
    assertThat(next.filling(THREE.view("v")).stream()).isEmpty();
    assertThat(next.sources()).containsOnlyKeys(0, 1, 2);
  }

  @Test
  void aNewTablesBackfillIsAddedOnceToTheMeasuresThatCountIt() {
    FillState next = plan(THREE, RUNNING, at(0, 0), at(1, 0), loaded(2));

    assertThat(describe(THREE, next)).containsExactly("keeps: table 2 {0} below 0");
    assertThat(next.filling(THREE.view("v")).stream()).containsExactly(0);
    assertThat(plan(THREE, next, at(0, 0), at(1, 0), loaded(2)).parts()).isEqualTo(next.parts());
  }

  @Test
  void aLaterBackfillOfOneTableLeavesTheOthersAlone() {
    FillState next = plan(TWO, RUNNING, loaded(0), at(1, 0));

    assertThat(describe(TWO, next)).containsExactly("keeps: table 0 {0} below 0");
    assertThat(next.adds(TWO.view("v"))).isTrue();
    assertThat(next.source(0).storedUntil()).isGreaterThan(RUNNING.source(0).storedUntil());
  }

  @Test
  void aDroppedTablesFillIsAbandonedAndItsMeasureIsBuiltAgain() {
    FillState filling = plan(THREE, RUNNING, at(0, 0), at(1, 0), loaded(2));
    Definitions dropped = TWO.continuing(THREE.manifest());
    FillState next = plan(dropped, filling, at(0, 0), at(1, 0));

    assertThat(describe(dropped, next))
        .containsExactly("replaces: table 0 {0} below 0, table 1 {0} below 0");
    assertThat(next.sources()).containsOnlyKeys(0, 1);
    assertThat(next.offsets()).containsOnlyKeys(0, 1);
  }

  @Test
  void stateThatCountsAnotherBranchIsRefused() {
    FillState three = plan(THREE, RUNNING, at(0, 0), at(1, 0), at(2, 0));

    assertThatThrownBy(() -> plan(TWO, three, at(0, 0), at(1, 0)))
        .hasMessageContaining("counts a branch that these definitions lack");
  }

  private static FillState plan(
      Definitions definitions, FillState before, FillPlanner.Start... starts) {
    return new FillPlanner(definitions, before, 1)
        .plan(List.of(starts), Map.of(), ViewClock.Anchor.NONE);
  }

  private static FillPlanner.Start at(int table, long offset) {
    String origin = "origin " + table;
    History history =
        History.empty(new TableKey("main", table))
            .with(new StoredStream(table + 1, "main", "topic", origin, null, Set.of(), null))
            .withSegments(
                List.of(new Segment(table + 1, origin, Map.of(), Map.of(), Segment.End.OPEN, 0)));
    return new FillPlanner.Start(history, Map.of(0, offset), 0);
  }

  private static FillPlanner.Start loaded(int table) {
    StoredStream load =
        StoredStream.ofLayout1Load("topic", null, StoredStream.Load.ofLayout1(5, 0));
    return new FillPlanner.Start(at(table, 0).history().with(load), Map.of(0, 0L), 0);
  }

  private static List<String> describe(Definitions definitions, FillState state) {
    View view = definitions.view("v");
    return state.parts().stream()
        .map(FillSplit.Events.class::cast)
        .map(
            split ->
                split.tables().stream()
                    .map(
                        part ->
                            "table %d %s below %d"
                                .formatted(
                                    part.table(),
                                    part.measureIndexes(view),
                                    part.extent().below().get(0)))
                    .collect(joining(", ", split.replacing() ? "replaces: " : "keeps: ", "")))
        .toList();
  }

  private static Definitions compile(String... tables) {
    String table =
        """
        CREATE TABLE %s (user_id STRING, event_time TIMESTAMP_LTZ(3))
        WITH ('connector' = 'footfall', 'topic' = '%1$s', 'format' = 'json');
        """;
    String file =
        """
        %s CREATE VIEW v AS SELECT user_id, COUNT(*) AS n,
          COUNT(*) FILTER (WHERE event_type = 'b') AS of_b FROM (%s) GROUP BY user_id;
        """
            .formatted(
                Stream.of(tables).map(table::formatted).collect(joining()),
                Stream.of(tables)
                    .map("SELECT * FROM %s"::formatted)
                    .collect(joining(" UNION ALL ")));
    return DefinitionCompiler.compile(file, "test.sql", FillPlannerTest.class.getClassLoader());
  }
}
