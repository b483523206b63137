package dev.footfall.pipeline.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.admin.Installer;
import dev.footfall.config.Settings;
import dev.footfall.event.Event;
import dev.footfall.event.Samples;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.SampleViews;
import dev.footfall.feature.View;
import dev.footfall.local.CommandResult;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import dev.footfall.pipeline.runtime.EventWrite;
import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.store.Store;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.SampleStreams;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.value.ValueType;
import dev.footfall.writer.EventWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.memory.MemCheckpointStreamFactory;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFinalizer;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Checks what the sinks have written to HBase by the time of a checkpoint, reading it back with the
 * commands and with Flink's own HBase connector.
 */
class SinksIT {
  private static final List<Column> SCALARS =
      Samples.SCALARS.keySet().stream()
          .map(type -> new Column("stat:" + type.kind(), type))
          .toList();
  private static final Object[] VALUES =
      SCALARS.stream().map(column -> Samples.SCALARS.get(column.type())).toArray();
  private static final Event OLD = Samples.buy("22", "2017-11-30T15:59:59Z", 1, 7);
  private static final Event NEW = Samples.buy("22", "2017-11-30T15:59:59Z", 2, "\033[2J");
  private static final Event NEIGHBOUR = Samples.buy("22585", "2017-11-30T16:00:00Z", 3, 8);
  private static final View SLOW =
      SampleViews.view("slow", List.of("user_id"), List.of(Samples.COUNT));
  private static Settings settings;

  @BeforeAll
  static void write() throws Exception {
    settings = LocalCluster.settings(Service.HBASE);
    View scalars = SampleViews.view("scalars", List.of("user_id"), SCALARS);
    View pairs = SampleViews.view("pairs", List.of("user_id", "shop"), List.of(Samples.COUNT));
    Definitions before = SampleViews.definitions("main", scalars, pairs, SLOW);
    Definitions after = Definitions.of("main", Samples.events(ValueType.STRING), before.views());
    StoredStream stream;
    try (Store store = Store.open(settings)) {
      new Installer(store).install(before);
      new Installer(store).install(after);
      stream = store.catalog().histories().open(SampleStreams.stream(0));
    }
    Settings packed = settings.with(Map.of(StoreSettings.PACK_EVENTS.key(), "true"));
    // Store the neighbour's event unpacked and then packed, as a replay would after a change of
    // that setting.
    checkpoint(
        new EventSink(settings, targets(before, stream)),
        List.of(new EventWrite(0, OLD, true), new EventWrite(0, NEIGHBOUR, true)));
    checkpoint(
        new EventSink(packed, targets(before, stream)),
        List.of(new EventWrite(0, NEIGHBOUR, true)));
    checkpoint(
        new EventSink(packed, targets(after, stream)), List.of(new EventWrite(0, NEW, false)));
    checkpoint(
        new ProfileSink(settings, "main", scalars.schema()),
        List.of(
            new Profile(List.of("1"), 0, VALUES, null),
            new Profile(List.of("22"), 0, new Object[VALUES.length], null)));
    checkpoint(
        new ProfileSink(settings, "main", pairs.schema()),
        List.of(
            new Profile(List.of("22", "a"), 0, new Object[] {1L}, null),
            new Profile(List.of("22585", "b"), 0, new Object[] {2L}, null)));
  }

  @Test
  void eventsReadBackIntactAfterAChangeOfColumnTypeAndPacking() {
    try (Store store = Store.open(settings);
        Stream<StoredEvent> all = KeyRange.evenParts(5).stream().flatMap(store.events()::scan)) {
      assertThat(all.map(StoredEvent::event)).containsExactly(NEW, OLD, NEIGHBOUR);
    }
  }

  @Test
  void eventsAreListedForOneUserWithControlCharactersEscaped() {
    assertThat(LocalCluster.run(settings, "events", "22").lines())
        .containsExactly(
            "2017-11-30T15:59:59Z  buy  price=\"\\u001B[2J\"",
            "2017-11-30T15:59:59Z  buy  price=7");
    CommandResult cut =
        LocalCluster.run(settings, "events", "22", "--limit=1", "--json", "--undeclared");
    assertThat(cut.lines()).singleElement().asString().endsWith("undeclared\":{\"a\":1.50}}");
    assertThat(cut.err()).contains("--limit");
  }

  @Test
  void usersAreListedByLocalDate() {
    assertThat(LocalCluster.run(settings, "users", "--type=buy", "--date=2017-12-01").lines())
        .containsExactly("22585");
  }

  @Test
  void getListsTheRowsUnderAUserAndExplainsAbsence() {
    CommandResult got = LocalCluster.run(settings, "get", "22", "2", "--view=pairs", "--json");
    assertThat(got.lines())
        .containsExactly(
            "{\"user_id\":\"22\",\"shop\":\"a\",\"stat:n\":1,"
                + "\"meta:as_of\":\"1970-01-01T00:00:00Z\"}");
    assertThat(got.err()).contains("no row for user_id 2.");
    assertThat(LocalCluster.run(settings, "get", "1", "--view=scalars").out())
        .containsPattern("stat:DECIMAL +-19.90");
    assertThat(LocalCluster.run(settings, "export", "pairs").lines()).hasSize(2);
    assertThat(LocalCluster.run(settings, "export", "x").err()).contains("scalars, pairs");
  }

  @Test
  void stockFlinkSqlReadsEveryScalarTypeAndNull() {
    TableEnvironment sql = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
    sql.getConfig().set("parallelism.default", "1").set("rest.bind-address", "127.0.0.1");
    sql.executeSql(
        String.format(
            "CREATE TABLE p (rowkey STRING, cf ROW<%s>) WITH ('connector' = 'hbase-2.2',"
                + " 'table-name' = '%s:scalars', 'zookeeper.quorum' = '%s:%s',"
                + " 'null-string-literal' = '')",
            SCALARS.stream()
                .map(column -> "`" + column.name() + "` " + column.type())
                .collect(Collectors.joining(", ")),
            settings.get(StoreSettings.NAMESPACE),
            settings.asMap().get("hbase.zookeeper.quorum"),
            settings.asMap().get("hbase.zookeeper.property.clientPort")));
    assertThat(CollectionUtil.iteratorToList(sql.executeSql("SELECT * FROM p").collect()))
        .containsExactlyInAnyOrder(
            Row.of("c4ca-1", Row.of(VALUES)), Row.of("b6d7-22", new Row(VALUES.length)));
  }

  @Test
  void aCheckpointWaitsForTheRowsBeforeItsBarrierInItsAsynchronousPhase() throws Exception {
    Settings slow = settings.with(Map.of(StoreSettings.ROWS_PER_SECOND.key(), "20"));
    try (var subtask =
        new OneInputStreamOperatorTestHarness<>(new ProfileSink(slow, "main", SLOW.schema()))) {
      subtask.open();

      for (int user = 0; user < 16; user++) {
        subtask.processElement(new Profile(List.of("early" + user), 0, new Object[] {1L}, null), 0);
      }
      OperatorSnapshotFutures snapshot =
          subtask
              .getOperator()
              .snapshotState(
                  1,
                  0,
                  CheckpointOptions.forCheckpointWithDefaultLocation(),
                  new MemCheckpointStreamFactory(1 << 20));
      assertThat(snapshot.getOperatorStateRawFuture()).isNotDone();
      subtask.processElement(new Profile(List.of("late"), 0, new Object[] {1L}, null), 0);

      new OperatorSnapshotFinalizer(snapshot);
    }

    assertThat(LocalCluster.run(settings, "export", "slow").lines())
        .filteredOn(row -> row.contains("early"))
        .hasSize(16);
  }

  private static List<EventWriter.Target> targets(Definitions definitions, StoredStream stream) {
    return List.of(new EventWriter.Target(definitions.onlyTable(), stream));
  }

  private static <T> void checkpoint(StoreSink<T, ?> sink, List<T> elements) throws Exception {
    try (var subtask = new OneInputStreamOperatorTestHarness<>(sink)) {
      subtask.open();
      for (T element : elements) {
        subtask.processElement(element, 0);
      }
      subtask.snapshot(1, 0);
    }
  }
}
