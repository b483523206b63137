package dev.footfall.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.config.Settings;
import dev.footfall.event.Envelope;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.feature.Definitions;
import dev.footfall.format.EventDecoder;
import dev.footfall.history.PastEvent;
import dev.footfall.pipeline.intake.IntakeOperator;
import dev.footfall.pipeline.join.JoinOperator;
import dev.footfall.pipeline.runtime.EventWrite;
import dev.footfall.pipeline.runtime.InMemoryMetadata;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.JoinInput;
import dev.footfall.pipeline.runtime.JoinStages;
import dev.footfall.pipeline.runtime.ParallelHarness;
import dev.footfall.pipeline.runtime.ParallelHarness.Checkpoint;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.runtime.TableStart;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.UserInputCodec;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.pipeline.runtime.WindowInputCodec;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.pipeline.state.RowScan;
import dev.footfall.pipeline.user.UserOperator;
import dev.footfall.pipeline.view.WindowOperator;
import dev.footfall.pipeline.wire.Codec;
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
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job's operators one after another, for definitions with the one view {@code v}. Each
 * record passes through its codec between them, and events are stored as the sinks would store
 * them.
 */
final class OperatorChain implements AutoCloseable {
  private static final RunMode MODE = RunMode.untilCaughtUp(null);
  private static final JobRole ROLE = JobRole.STANDALONE;

  final InMemoryMetadata metadata = new InMemoryMetadata();

  /** How many events a fill has sent to the joins. */
  int lookedUp;

  /** Whether events stay in the sink's buffer for now. */
  boolean writesWait;

  private final Settings settings = Settings.DEFAULTS;
  private final Map<String, ParallelHarness<?, ?>> operators = new LinkedHashMap<>();
  private final List<ParallelHarness<UserInput, UserInput>> joins = new ArrayList<>();
  private final Map<ByteBuffer, PastEvent> stored = new HashMap<>();
  private final Map<String, String> rows = new TreeMap<>();
  private Map<String, Checkpoint> saved = Map.of();

  private Definitions definitions;
  private ParallelHarness<SourceRecord, UserInput> intake;
  private ParallelHarness<UserInput, EventWrite> users;
  private ParallelHarness<WindowInput, Profile> windows;

  /** Starts the definitions from the last checkpoint, if there is one. */
  void start(String file, int parallelism) throws Exception {
    close();
    Definitions compiled =
        DefinitionCompiler.compile(file, "test.sql", getClass().getClassLoader());
    definitions = definitions == null ? compiled : compiled.continuing(definitions.manifest());
    StartPosition start =
        new StartPosition(
            definitions.tables().stream().map(this::startOf).toList(), ViewClock.Anchor.NONE);
    WireType<UserInput> type =
        new WireType<>(UserInput.class, new UserInputCodec(definitions.tables()));

    intake =
        new ParallelHarness<>(
            () -> new IntakeOperator(definitions, settings, MODE, ROLE, start, metadata.factory()),
            null,
            type);
    operators.put("intake", intake);
    for (int i = 0; i < JoinStages.count(definitions); i++) {
      int stage = i;
      joins.add(
          new ParallelHarness<>(
              () ->
                  new JoinOperator(
                      definitions,
                      stage,
                      settings,
                      MODE,
                      ROLE,
                      start,
                      metadata.factory(),
                      "progress"),
              UserInput::user,
              type));
      operators.put("joins-" + i, joins.get(i));
    }
    users =
        new ParallelHarness<>(
            () -> new UserOperator(definitions, settings, MODE, ROLE, start, metadata.factory()),
            UserInput::user,
            WireType.chained(EventWrite.class));
    operators.put("users", users);
    windows =
        new ParallelHarness<>(
            () ->
                new WindowOperator(
                    definitions, definitions.view("v"), settings, MODE, ROLE, metadata.factory()),
            WindowInput::key,
            WireType.chained(Profile.class));
    operators.put("windows", windows);

    // The operators read the stored events as soon as they start.
    List.copyOf(stored.values()).forEach(event -> store(event.table(), event.stored()));
    for (Map.Entry<String, ParallelHarness<?, ?>> operator : operators.entrySet()) {
      operator.getValue().restore(saved.get(operator.getKey()), parallelism);
    }
  }

  void checkpoint() throws Exception {
    saved = new HashMap<>();
    for (Map.Entry<String, ParallelHarness<?, ?>> operator : operators.entrySet()) {
      saved.put(operator.getKey(), operator.getValue().checkpoint());
      forward();
    }
  }

  /**
   * Sends a record in which single quotes stand for double ones. The broker appended it at that
   * time.
   */
  void receive(String table, long offset, String json, long appendedAt) throws Exception {
    receive(table, offset, "", json, appendedAt);
  }

  void receive(String table, long offset, String key, @Nullable String json, long appendedAt)
      throws Exception {
    receive(table, offset, json, new Envelope(bytes(key), List.of(), appendedAt, null));
  }

  void receive(String table, long offset, @Nullable String json, Envelope envelope)
      throws Exception {
    RawRecord record = RawRecord.of(json == null ? null : bytes(json)).withEnvelope(envelope);
    intake.send(
        new SourceRecord.Received(
            definitions.indexOf(table), record, new Position(0, offset), envelope.timestamp()));
    forward();
  }

  private static byte[] bytes(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }

  /** Lets the timers of the joins and the users run for this long. */
  void pass(Duration time) throws Exception {
    for (long passed = 0; passed < time.toMillis(); passed += RowScan.TICK_MILLIS) {
      for (ParallelHarness<?, ?> operator :
          Stream.concat(joins.stream(), Stream.of(users)).toList()) {
        for (var task : operator.tasks()) {
          task.setProcessingTime(task.getProcessingTime() + RowScan.TICK_MILLIS);
        }
      }
      forward();
    }
  }

  /** Runs the fill to its end. */
  void fill() throws Exception {
    for (var task : intake.tasks()) {
      task.endInput();
    }
    forward();
  }

  /** Lets all work end, and returns the values of each key that has a row. */
  Map<String, String> finish() throws Exception {
    fill();
    for (ParallelHarness<?, ?> operator : List.of(users, windows)) {
      for (var task : operator.tasks()) {
        task.endInput();
      }
      forward();
    }
    checkpoint();
    return rows;
  }

  List<Event> stored(String table) {
    return stored.values().stream()
        .filter(event -> event.table().equals(table))
        .map(event -> event.stored().event())
        .toList();
  }

  long lateVersions() {
    return joins.get(0).tasks().stream()
        .mapToLong(task -> ((JoinOperator) task.getOperator()).lateVersions())
        .sum();
  }

  @Override
  public void close() throws Exception {
    for (ParallelHarness<?, ?> operator : operators.values()) {
      operator.close();
    }
    operators.clear();
    joins.clear();
  }

  private void forward() throws Exception {
    // In a job, the gate keeps a fill's events behind the versions of all tasks.
    List<UserInput> records = new ArrayList<>(intake.takeOutput());
    records.sort(
        Comparator.comparing(
            record -> !(record instanceof JoinInput.Version version && version.stored())));
    lookedUp +=
        (int)
            records.stream()
                .filter(record -> record instanceof JoinInput.Lookup event && event.past() != null)
                .count();
    Codec<UserInput> codec = new UserInputCodec(definitions.tables());
    for (ParallelHarness<UserInput, UserInput> stage : joins) {
      for (UserInput record : records) {
        stage.send(copy(codec, record));
      }
      records = stage.takeOutput();
    }
    for (UserInput record : records) {
      users.send(copy(codec, record));
    }

    for (WindowInput input : users.takeOutput(UserOperator.view(0))) {
      windows.send(copy(new WindowInputCodec(), input));
    }
    if (!writesWait) {
      users.takeOutput().forEach(this::store);
    }
    for (UserInput.Joined joined : users.takeOutput(UserOperator.JOINED)) {
      PastEvent event = stored.get(ByteBuffer.wrap(joined.rowKey()));
      store(event.table(), event.stored().with(event.stored().event().withJoined(joined.rows())));
    }
    for (Profile row : windows.takeOutput()) {
      rows.compute(
          row.key().get(0), (key, old) -> row.excluded() ? null : Arrays.toString(row.values()));
    }
  }

  private static <T> T copy(Codec<T> codec, T record) {
    ByteWriter bytes = new ByteWriter();
    codec.write(record, bytes);
    return codec.read(ByteReader.of(bytes.toArray()));
  }

  private void store(EventWrite write) {
    EventTable table = definitions.tables().get(write.table());
    StoredStream stream = streamOf(table);
    store(
        table.name(),
        new StoredEvent(
            write.event(),
            EventSchema.of(table, settings),
            stream.id(),
            EventKey.row(write.event(), stream)));
  }

  private void store(String name, StoredEvent event) {
    EventTable table = definitions.table(name);
    EventRow row =
        (EventRow)
            new EventDecoder(table, settings, getClass().getClassLoader()).decode(event.event());
    PastEvent past = new PastEvent(name, event, streamOf(table), row, Set.of(), null);
    stored.put(ByteBuffer.wrap(event.key()), past);
    metadata.store(past);
  }

  private StoredStream streamOf(EventTable table) {
    return metadata.history(definitions.idOf(table)).current().orElseThrow();
  }

  private TableStart startOf(EventTable table) {
    int id = definitions.idOf(table);
    StoredStream stream =
        new StoredStream(
            id + 1,
            "main",
            table.topic(),
            "origin " + id,
            ParsingRules.of(table, settings),
            Set.of(),
            null);
    History history =
        History.empty(new TableKey("main", id))
            .with(stream)
            .withSegments(
                List.of(
                    new Segment(
                        stream.id(), stream.origin(), Map.of(), Map.of(), Segment.End.OPEN, 0)));
    metadata.histories.put(id, history);
    return new TableStart(Map.of(), history, List.of(), Long.MIN_VALUE);
  }
}
