package dev.footfall.pipeline;

import static dev.footfall.pipeline.runtime.SamplePipeline.HOUR;
import static dev.footfall.pipeline.runtime.SamplePipeline.NOON;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.feature.Definitions;
import dev.footfall.format.EventDecoder;
import dev.footfall.history.PastEvent;
import dev.footfall.pipeline.intake.IntakeOperator;
import dev.footfall.pipeline.runtime.EventWrite;
import dev.footfall.pipeline.runtime.InMemoryMetadata;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.ParallelHarness;
import dev.footfall.pipeline.runtime.ParallelHarness.Checkpoint;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.RunReport.TableCounts;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.runtime.TableStart;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.UserInputCodec;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.pipeline.user.UserOperator;
import dev.footfall.pipeline.view.WindowOperator;
import dev.footfall.pipeline.wire.WireType;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Profile;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.store.meta.TableKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the intake, user and window operators one after another, over tables of one shape. A row
 * reads as {@code [total amount, number of events of table a]}. Each table's amounts have a digit
 * of their own.
 */
class SeveralTablesTest {
  private final InMemoryMetadata metadata = new InMemoryMetadata();
  private Definitions definitions;
  private StartPosition start;

  private final ParallelHarness<SourceRecord, UserInput> intake =
      new ParallelHarness<>(
          () ->
              new IntakeOperator(
                  definitions,
                  Settings.DEFAULTS,
                  RunMode.untilCaughtUp(null),
                  JobRole.STANDALONE,
                  start,
                  metadata.factory()),
          null,
          new WireType<>(UserInput.class, new UserInputCodec(compile("a b c d", "a").tables())));

  private final ParallelHarness<UserInput, EventWrite> users =
      new ParallelHarness<>(
          () ->
              new UserOperator(
                  definitions,
                  Settings.DEFAULTS,
                  RunMode.untilCaughtUp(null),
                  JobRole.STANDALONE,
                  start,
                  metadata.factory()),
          UserInput::user,
          WireType.chained(EventWrite.class));

  private final ParallelHarness<WindowInput, Profile> windows =
      new ParallelHarness<>(
          () ->
              new WindowOperator(
                  definitions,
                  definitions.view("v"),
                  Settings.DEFAULTS,
                  RunMode.untilCaughtUp(null),
                  JobRole.STANDALONE,
                  metadata.factory()),
          WindowInput::key,
          WireType.chained(Profile.class));

  private final Map<String, String> rows = new HashMap<>();
  private int filled;

  @AfterEach
  void stop() throws Exception {
    intake.close();
    users.close();
    windows.close();
  }

  @Test
  void equalIdsTimesAndOffsetsCollideOnlyWithinATable() throws Exception {
    start("a b", "a b");
    receive("a", 0, record("id", NOON, "1"));
    receive("b", 0, record("id", NOON, "10"));
    receive("b", 1, record("id", NOON, "10"));
    receive("b", 2, record("other", NOON, "many"));

    assertThat(finalRow()).isEqualTo("[11, 1]");
    assertThat(intake.report().tables())
        .isEqualTo(Map.of("a", new TableCounts(1, 0, 0, 0), "b", new TableCounts(3, 0, 0, 1)));
    assertThat(intake.takeOutput(IntakeOperator.DEAD_LETTERS))
        .map(letter -> letter.received().table())
        .containsExactly(1);
  }

  @Test
  void idsFollowTheirTableWhenTheFileIsReordered() throws Exception {
    start("a b", "a b");
    receive("a", 0, record("x", NOON, "1"));
    receive("b", 0, record("y", NOON, "10"));

    upgrade("c b a", "a b c", 1);
    for (String table : List.of("a", "b")) {
      receive(table, 1, record("x", NOON, table.equals("a") ? "2" : "20"));
      receive(table, 2, record("y", NOON, table.equals("a") ? "4" : "40"));
    }
    receive("c", 0, record("x", NOON, "100"));

    assertThat(finalRow()).isEqualTo("[135, 2]");
    assertThat(filled).isZero();
  }

  @Test
  void theTableThatIsFurthestBehindHoldsTheWatermark() throws Exception {
    start("a b", "a b");
    receive("a", 0, record("x", NOON, "1"));
    receive("b", 0, record("x", NOON - 24 * HOUR, "10"));
    assertThat(nextWatermark()).isEqualTo(NOON - 24 * HOUR);

    receive("b", 1, record("y", NOON + HOUR, "10"));
    assertThat(nextWatermark()).isEqualTo(NOON);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aNewBranchIsFilledAloneIntoTheStateThatIsKept(int parallelism) throws Exception {
    start("a b c", "a c");
    receive("a", 0, record("x", NOON, "1"));
    receive("b", 0, record("x", NOON, "10"));
    assertThat(flushedRow()).isEqualTo("[1, 1]");
    List<Checkpoint> saved = checkpoint();
    // This is stored after the checkpoint, so it also comes from Kafka again.
    receive("b", 1, record("y", NOON, "20"));

    restore(saved, "b a c", "b a c", parallelism);
    receive("b", 1, record("y", NOON, "20"));
    receive("a", 1, record("y", NOON, "2"));

    assertThat(finalRow()).isEqualTo("[33, 2]");
    assertThat(filled).isEqualTo(1);
  }

  @Test
  void aSecondCopyOfABranchCountsEachEventOnceMore() throws Exception {
    start("a b", "a b");
    receive("a", 0, record("x", NOON, "1"));
    receive("b", 0, record("x", NOON, "10"));

    upgrade("a b", "b a b", 1);
    receive("b", 1, record("y", NOON, "20"));

    assertThat(finalRow()).isEqualTo("[61, 1]");
    assertThat(filled).isEqualTo(1);
  }

  @Test
  void upgradesThatOvertakeTheirFillsCountEachEventOnce() throws Exception {
    start("a b c d", "a d");
    receive("a", 0, record("x", NOON, "1"));
    receive("b", 0, record("x", NOON, "10"));
    receive("c", 0, record("x", NOON, "100"));

    upgrade("a b c d", "a b d", 2);
    receive("b", 1, record("y", NOON, "20"));
    upgrade("a b c d", "a b c d", 1);
    receive("c", 1, record("y", NOON, "200"));

    assertThat(finalRow()).isEqualTo("[331, 1]");
    assertThat(filled).isEqualTo(2);
  }

  @Test
  void aDroppedTableLeavesTheValuesEvenDuringItsFill() throws Exception {
    start("a b c", "a b");
    receive("a", 0, record("x", NOON, "1"));
    receive("b", 0, record("x", NOON, "10"));
    receive("c", 0, record("x", NOON, "100"));

    upgrade("a b c", "a b c", 1);
    receive("c", 1, record("y", NOON, "200"));
    upgrade("b a", "a b", 1);

    assertThat(finalRow()).isEqualTo("[11, 1]");
  }

  @Test
  void aStartWithoutStateFillsEachTableUpToItsOwnOffset() throws Exception {
    start("a b", "a b");
    for (int offset = 0; offset < 2; offset++) {
      receive("a", offset, record("id" + offset, NOON, "1"));
      receive("b", offset, record("id" + offset, NOON, "10"));
    }
    rows.clear();

    metadata.histories.compute(
        0, (id, history) -> history.with(history.reader().from(Map.of(0, 2L))));
    metadata.histories.compute(
        1, (id, history) -> history.with(history.reader().from(Map.of(0, 1L))));
    launch(Collections.nCopies(3, null), 1);
    receive("b", 1, record("id1", NOON, "10"));
    receive("b", 2, record("id0", NOON, "10"));

    assertThat(finalRow()).isEqualTo("[22, 2]");
    assertThat(filled).isEqualTo(3);
  }

  private static Definitions compile(String tables, String branches) {
    String table =
        """
        CREATE TABLE %s (user_id STRING, event_id STRING, event_time TIMESTAMP_LTZ(3), amount BIGINT)
        WITH ('connector' = 'footfall', 'topic' = '%1$s', 'format' = 'csv');
        """;
    String file =
        """
        %s CREATE VIEW v AS SELECT user_id, SUM(amount) AS total,
          COUNT(*) FILTER (WHERE kind = 'a') AS of_a FROM (%s) GROUP BY user_id;
        """
            .formatted(
                Stream.of(tables.split(" ")).map(table::formatted).collect(joining()),
                Stream.of(branches.split(" "))
                    .map("SELECT user_id, amount, event_type AS kind FROM %s"::formatted)
                    .collect(joining(" UNION ALL ")));
    return DefinitionCompiler.compile(file, "test.sql", SeveralTablesTest.class.getClassLoader());
  }

  private void start(String tables, String branches) throws Exception {
    definitions = compile(tables, branches);
    metadata.histories.clear();
    launch(Collections.nCopies(3, null), 1);
  }

  private void upgrade(String tables, String branches, int parallelism) throws Exception {
    restore(checkpoint(), tables, branches, parallelism);
  }

  private void restore(List<Checkpoint> saved, String tables, String branches, int parallelism)
      throws Exception {
    definitions = compile(tables, branches).continuing(definitions.manifest());
    launch(saved, parallelism);
  }

  private void launch(List<Checkpoint> saved, int parallelism) throws Exception {
    List<TableStart> starts = new ArrayList<>();
    for (EventTable table : definitions.tables()) {
      History history =
          metadata.histories.computeIfAbsent(definitions.idOf(table), id -> history(id, table));
      starts.add(new TableStart(history.reader().start(), history, List.of(), NOON));
    }
    start = new StartPosition(starts, ViewClock.Anchor.NONE);
    intake.restore(saved.get(0), parallelism);
    users.restore(saved.get(1), parallelism);
    windows.restore(saved.get(2), parallelism);
  }

  private static History history(int id, EventTable table) {
    StoredStream stream =
        new StoredStream(
            id + 1,
            "main",
            table.topic(),
            "origin " + id,
            ParsingRules.of(table, Settings.DEFAULTS),
            Set.of(),
            null);
    return History.empty(new TableKey("main", id))
        .with(stream)
        .withSegments(
            List.of(
                new Segment(
                    stream.id(), stream.origin(), Map.of(), Map.of(), Segment.End.OPEN, 0)));
  }

  private List<Checkpoint> checkpoint() throws Exception {
    return List.of(intake.checkpoint(), users.checkpoint(), windows.checkpoint());
  }

  private static RawRecord record(String id, long time, String amount) {
    return RawRecord.of(
        "ann,%s,%s,%s".formatted(id, Instant.ofEpochMilli(time), amount).getBytes(UTF_8));
  }

  /** Sends a record through the operators, and stores its event as the sink would. */
  private void receive(String name, long offset, RawRecord record) throws Exception {
    intake.send(
        new SourceRecord.Received(
            definitions.indexOf(name), record, new Position(0, offset), NOON + HOUR));
    forward();
    for (EventWrite write : users.takeOutput()) {
      EventTable table = definitions.tables().get(write.table());
      StoredStream stream = metadata.history(definitions.idOf(table)).current().orElseThrow();
      Event event = write.event();
      StoredEvent stored =
          new StoredEvent(
              event,
              EventSchema.of(table, Settings.DEFAULTS),
              stream.id(),
              EventKey.row(event, stream));
      EventRow row =
          (EventRow)
              new EventDecoder(table, Settings.DEFAULTS, getClass().getClassLoader()).decode(event);
      metadata.store(new PastEvent(table.name(), stored, stream, row, Set.of(), null));
    }
  }

  private void forward() throws Exception {
    for (UserInput input : intake.takeOutput()) {
      users.send(input);
    }
    for (WindowInput input : users.takeOutput(UserOperator.view(0))) {
      filled += input instanceof WindowInput.Past ? 1 : 0;
      windows.send(input);
    }
  }

  private long nextWatermark() throws Exception {
    var task = intake.tasks().get(0);
    task.setProcessingTime(task.getProcessingTime() + 200);
    return task.getOutput().stream()
        .filter(Watermark.class::isInstance)
        .mapToLong(mark -> ((Watermark) mark).getTimestamp())
        .max()
        .orElseThrow();
  }

  /** Lets the fill end, and returns the user's row. */
  private String finalRow() throws Exception {
    for (var task : intake.tasks()) {
      task.endInput();
    }
    forward();
    for (var task : windows.tasks()) {
      task.endInput();
    }
    return flushedRow();
  }

  private String flushedRow() throws Exception {
    windows.checkpoint();
    windows.takeOutput().forEach(row -> rows.put(row.key().get(0), Arrays.toString(row.values())));
    return rows.get("ann");
  }
}
