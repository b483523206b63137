package dev.footfall.batch;

import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.eval.JoinKeys;
import dev.footfall.event.EventRow;
import dev.footfall.event.JoinedRow;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.runtime.BatchCounts;
import dev.footfall.pipeline.runtime.JobClasses;
import dev.footfall.schema.Join;
import dev.footfall.schema.ViewKey;
import dev.footfall.store.meta.Erasures;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Joins one table's events from files to the versions of keyed tables, with one sort for each join.
 * The sort brings a key's versions and events into time order, so only one version is in memory.
 *
 * <p>A record's sort order is twice its time, plus one for an event, which therefore sees a version
 * of its own millisecond. An event's bytes are its row, and a {@link JoinedRow} for each join so
 * far.
 *
 * @param joins those of the table's joins that are needed, in its order
 */
public record FileJoins(TableInput input, List<Join> joins) implements Serializable {
  private static final byte[] NO_ORDER = {};

  /** Writes what the joins take from one key's versions of a keyed table. */
  public void write(
      String table, List<FileVersions.Settled> newestFirst, Consumer<SortRecord> out) {
    long newer = Long.MAX_VALUE;
    for (FileVersions.Settled version : newestFirst) {
      EventRow row = version.row();
      boolean deleted = Objects.requireNonNull(row.version()).deleted();
      for (Join join : joins) {
        if (row.time() < newer && join.table().name().equals(table)) {
          JoinedRow seen = deleted ? JoinedRow.NONE : JoinedRow.of(join, NO_ORDER, row.cells());
          out.accept(new SortRecord(prefix(join) + row.user(), 2 * row.time(), seen.bytes()));
        }
      }
      newer = row.time();
    }
  }

  /**
   * Like {@link FileEvents#read}, but the events have the cells of the joins.
   *
   * @param versions gives for a keyed table's name the records of {@link #write}. Others may be
   *     among them, as long as their keys do not start with a table's name.
   */
  public DataStream<SortRecord> read(
      StreamExecutionEnvironment environment,
      Definitions definitions,
      Settings settings,
      Erasures erasures,
      Function<String, DataStream<SortRecord>> versions,
      FileEvents.Encoder encoder) {
    if (joins.isEmpty()) {
      return FileEvents.read(environment, input, definitions, settings, erasures, encoder);
    }
    RowCodec codec = RowCodec.of(input.table(), false);
    DataStream<SortRecord> events =
        FileEvents.rows(environment, input, definitions, settings, erasures, codec);
    for (Join join : joins) {
      String prefix = prefix(join);
      String name = "Join " + join.table().name();
      events =
          new Lookup()
              .over(
                  List.of(
                      events.map(new ByJoinKey(this, codec, join), SortRecord.TYPE),
                      versions
                          .apply(join.table().name())
                          .filter(its -> its.key().startsWith(prefix))),
                  name,
                  SortRecord.TYPE);
    }
    return events
        .map(new Evaluate(this, codec, definitions, settings, encoder), SortRecord.TYPE)
        .name("Evaluate the joined events");
  }

  private String prefix(Join join) {
    return ViewKey.of(input.table().name(), join.id(), "");
  }

  private EventRow decode(RowCodec codec, byte[] event) {
    ByteReader in = ByteReader.of(event);
    EventRow row = codec.read(in);
    for (int i = 0; in.hasMore(); i++) {
      new JoinedRow(in.readSized()).fill(joins.get(i), row.cells());
    }
    return row;
  }

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private static final class ByJoinKey extends RichMapFunction<SortRecord, SortRecord> {
    private final FileJoins all;
    private final RowCodec codec;
    private final Join join;
    private final String prefix;
    private transient JoinKeys keys;
    private transient BatchCounts counts;

    ByJoinKey(FileJoins all, RowCodec codec, Join join) {
      this.all = all;
      this.codec = codec;
      this.join = join;
      prefix = all.prefix(join);
    }

    @Override
    public void open(OpenContext context) {
      JobClasses.releaseWith(getRuntimeContext());
      keys = new JoinKeys(join, getRuntimeContext().getUserCodeClassLoader());
      counts = new BatchCounts(getRuntimeContext(), all.input().table().name());
    }

    @Override
    public SortRecord map(SortRecord event) {
      EventRow row = all.decode(codec, event.bytes());
      String key = keys.of(row.cells());
      String failure = keys.failure();
      if (failure != null) {
        Rejection cause = new Rejection(Reason.EXPRESSION, failure);
        counts.leftOut(new EventEvaluator.Accepted(row, List.of(), cause), () -> location(row));
      }
      // Events without a key match nothing, and their times spread them over the tasks.
      return new SortRecord(
          key == null ? Long.toString(row.time()) : prefix + key,
          2 * row.time() + 1,
          event.bytes());
    }
  }

  private static final class Lookup extends SortedPass<SortRecord> {
    private byte[] current = JoinedRow.NONE.bytes();

    @Override
    protected void visit(SortRecord record) {
      byte[] bytes = record.bytes();
      if (record.order() % 2 == 0) {
        current = bytes;
      } else {
        emit(new SortRecord("", 0, new ByteWriter().write(bytes).writeSized(current).toArray()));
      }
    }

    @Override
    protected void endOfKey() {
      current = JoinedRow.NONE.bytes();
    }
  }

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private static final class Evaluate extends RichMapFunction<SortRecord, SortRecord> {
    private final FileJoins all;
    private final RowCodec codec;
    private final Definitions definitions;
    private final Settings settings;
    private final FileEvents.Encoder encoder;
    private transient EventEvaluator evaluator;
    private transient BatchCounts counts;

    Evaluate(
        FileJoins all,
        RowCodec codec,
        Definitions definitions,
        Settings settings,
        FileEvents.Encoder encoder) {
      this.all = all;
      this.codec = codec;
      this.definitions = definitions;
      this.settings = settings;
      this.encoder = encoder;
    }

    @Override
    public void open(OpenContext context) {
      JobClasses.releaseWith(getRuntimeContext());
      ClassLoader userCode = getRuntimeContext().getUserCodeClassLoader();
      evaluator = new EventEvaluator(definitions, all.input().table(), settings, userCode);
      counts = new BatchCounts(getRuntimeContext(), all.input().table().name());
    }

    @Override
    public SortRecord map(SortRecord joined) {
      EventEvaluator.Accepted event = evaluator.project(all.decode(codec, joined.bytes()));
      counts.leftOut(event, () -> location(event.row()));
      ByteWriter bytes = new ByteWriter();
      encoder.write(event, bytes);
      return new SortRecord("", 0, bytes.toArray());
    }
  }

  private static String location(EventRow event) {
    return "an event at " + Instant.ofEpochMilli(event.time());
  }
}
