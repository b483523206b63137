package dev.footfall.batch.training;

import dev.footfall.FootfallException;
import dev.footfall.batch.FileJoins;
import dev.footfall.batch.FileVersions;
import dev.footfall.batch.SortRecord;
import dev.footfall.batch.TableInput;
import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.EventRow;
import dev.footfall.event.Version;
import dev.footfall.feature.Branch;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.runtime.BatchCounts;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Join;
import dev.footfall.store.meta.Erasures;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.api.common.accumulators.LongMinimum;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/**
 * Adds the stages that turn files into {@link InputRecords}. Each table is read once, however many
 * views aggregate or join it.
 */
record FileSources(LookupInputs inputs, Settings settings, TrainingEvents.InFiles files) {
  /** The name of the accumulator that holds the time of the oldest event in the files. */
  static final String FIRST_EVENT = "footfall.first-event";

  private static final long NEVER = Long.MAX_VALUE / 4;

  /** Sets the keys of a keyed table's input records apart from those for its joins. */
  private static final String FOR_INPUTS = "\n";

  DataStream<SortRecord> read(StreamExecutionEnvironment environment) {
    List<EventTable> needed = inputs.allTables();
    List<TableInput> tables =
        files.inputs().stream().filter(input -> needed.contains(input.table())).toList();
    List<FileJoins> eventTables =
        tables.stream()
            .filter(input -> !input.table().keyed())
            .map(input -> new FileJoins(input, joinsOf(input.table())))
            .toList();
    Map<String, DataStream<SortRecord>> versions = new HashMap<>();
    List<DataStream<SortRecord>> parts = new ArrayList<>();
    for (TableInput input : tables) {
      if (input.table().keyed()) {
        DataStream<SortRecord> its = versions(environment, input, eventTables);
        versions.put(input.table().name(), its);
        parts.add(forInputs(its));
      }
    }
    for (FileJoins table : eventTables) {
      parts.add(events(environment, table, versions));
    }
    return parts.stream().reduce(DataStream::union).orElseThrow();
  }

  private List<Join> joinsOf(EventTable table) {
    return Join.readBy(
        inputs.views().stream()
            .flatMap(view -> view.branchesOf(table.name()).stream())
            .flatMap(Branch::expressions),
        table.joins());
  }

  private DataStream<SortRecord> versions(
      StreamExecutionEnvironment environment, TableInput input, List<FileJoins> joins) {
    EventTable table = input.table();
    int arrival = inputs.tables().contains(table) ? arrivalColumn(table) : -1;
    return FileVersions.read(
        environment,
        input,
        inputs.definitions(),
        settings,
        files.erasures(),
        new EncodeVersions(inputs, settings, table, arrival, joins));
  }

  private static DataStream<SortRecord> forInputs(DataStream<SortRecord> versions) {
    return versions
        .filter(record -> record.key().startsWith(FOR_INPUTS))
        .map(
            record ->
                new SortRecord(
                    record.key().substring(FOR_INPUTS.length()), record.order(), record.bytes()),
            SortRecord.TYPE)
        .name("Rows");
  }

  private DataStream<SortRecord> events(
      StreamExecutionEnvironment environment,
      FileJoins table,
      Map<String, DataStream<SortRecord>> versions) {
    InputRecords records = new InputRecords(inputs, table.input().table());
    int arrival = arrivalColumn(table.input().table());
    Erasures erasures = files.erasures();
    return table
        .read(
            environment,
            inputs.definitions(),
            settings,
            erasures,
            keyed -> Objects.requireNonNull(versions.get(keyed)),
            (event, out) -> write(event, records, arrival, erasures, out))
        .flatMap(new Unwrap(), SortRecord.TYPE)
        .name("Events");
  }

  private int arrivalColumn(EventTable table) {
    String name = files.arrival();
    int index = name == null ? -1 : table.indexOf(name);
    if (name != null
        && (index < 0
            || table.columns().get(index).type().kind() != ValueType.Kind.TIMESTAMP_LTZ)) {
      throw new FootfallException(
          "--arrival must name a TIMESTAMP_LTZ column of the table " + table.name() + ".");
    }
    return index;
  }

  /** Returns when a row became known. A deletion may have no other columns than its key. */
  private static long knownAt(EventRow row, int arrival) {
    if (arrival >= 0 && row.cells()[arrival] instanceof Instant at) {
      return Math.max(row.time(), at.toEpochMilli());
    }
    Version version = row.version();
    return arrival < 0 || (version != null && version.deleted()) ? row.time() : NEVER;
  }

  /**
   * Serializes an event from a file. Only the time is written for an event that enters no input or
   * whose user is erased, because the event still makes later events with its id duplicates.
   */
  private static void write(
      EventEvaluator.Accepted event,
      InputRecords records,
      int arrival,
      Erasures erasures,
      ByteWriter out) {
    out.writeOrdered(event.row().time());
    if (!erasures.covers(event.row().user(), event.row().time())) {
      records.event(
          event, knownAt(event.row(), arrival), record -> SortRecord.CODEC.write(record, out));
    }
  }

  /** Decodes what {@link #write} wrote, once duplicates are dropped, and tracks the oldest time. */
  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private static final class Unwrap extends RichFlatMapFunction<SortRecord, SortRecord> {
    private transient LongMinimum first;

    @Override
    public void open(OpenContext context) {
      first = new LongMinimum();
      getRuntimeContext().addAccumulator(FIRST_EVENT, first);
    }

    @Override
    public void flatMap(SortRecord accepted, Collector<SortRecord> out) {
      ByteReader bytes = ByteReader.of(accepted.bytes());
      first.add(bytes.readOrdered());
      while (bytes.hasMore()) {
        out.collect(SortRecord.CODEC.read(bytes));
      }
    }
  }

  @SuppressWarnings("NullAway.Init") // The task calls open first.
  private static final class EncodeVersions implements FileVersions.Encoder {
    private final Definitions definitions;
    private final Settings settings;
    private final EventTable table;
    private final InputRecords records;
    private final int arrival;
    private final List<FileJoins> joins;
    private transient EventEvaluator evaluator;
    private transient BatchCounts counts;

    EncodeVersions(
        LookupInputs inputs,
        Settings settings,
        EventTable table,
        int arrival,
        List<FileJoins> joins) {
      definitions = inputs.definitions();
      this.settings = settings;
      this.table = table;
      records = new InputRecords(inputs, table);
      this.arrival = arrival;
      this.joins = joins;
    }

    @Override
    public void open(RuntimeContext task) {
      evaluator = new EventEvaluator(definitions, table, settings, task.getUserCodeClassLoader());
      counts = new BatchCounts(task, table.name());
    }

    @Override
    public void write(List<FileVersions.Settled> newestFirst, Consumer<SortRecord> out) {
      joins.forEach(events -> events.write(table.name(), newestFirst, out));
      records.startKey();
      for (FileVersions.Settled version : newestFirst) {
        EventEvaluator.Accepted row = evaluator.project(version.row());
        counts.leftOut(row, () -> "a version of " + table.name());
        records.version(
            version.row().user(),
            row,
            knownAt(version.row(), arrival),
            its -> out.accept(new SortRecord(FOR_INPUTS + its.key(), its.order(), its.bytes())));
      }
    }
  }
}
