package dev.footfall.batch;

import dev.footfall.config.Settings;
import dev.footfall.eval.KeyVersions;
import dev.footfall.event.Decoded;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.Rejection;
import dev.footfall.event.SentValue;
import dev.footfall.event.Version;
import dev.footfall.feature.Definitions;
import dev.footfall.format.EventDecoder;
import dev.footfall.pipeline.runtime.BatchCounts;
import dev.footfall.pipeline.runtime.JobClasses;
import dev.footfall.schema.EventTable;
import dev.footfall.store.meta.Erasures;
import dev.footfall.value.ByteReader;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Reads the files of a keyed table in parallel, and settles each key's versions in the files'
 * order. The table may be of any size, since only one key's versions are in memory at a time.
 */
public final class FileVersions {
  /**
   * A version or a deletion, with its final time and all its columns.
   *
   * @param position its offset grows with the record's place in the files
   * @param erased whether the row stands for a version of an erased user. It is then a deletion.
   */
  public record Settled(EventRow row, Position position, boolean erased) {}

  /** Turns one key's versions into the records that a job needs. */
  public interface Encoder extends Serializable {
    /** Is called once in each task, before the first key. */
    default void open(RuntimeContext task) {}

    void write(List<Settled> newestFirst, Consumer<SortRecord> out);

    /** Is called after a task's last key, unless the task fails. */
    default void finish() throws InterruptedException {}

    /** Is called when a task ends, whether or not it has been opened. */
    default void close() {}
  }

  private FileVersions() {}

  /** Returns the encoder's records for all the keys. */
  public static DataStream<SortRecord> read(
      StreamExecutionEnvironment environment,
      TableInput input,
      Definitions definitions,
      Settings settings,
      Erasures erasures,
      Encoder encoder) {
    EventTable table = input.table();
    RowCodec codec = RowCodec.of(table, true);
    DataStream<SortRecord> byKey =
        FileEvents.rows(environment, input, definitions, settings, erasures, codec);
    return new Settle(table, settings, erasures, codec, encoder)
        .over(List.of(byKey), "Settle the versions of " + table.name(), SortRecord.TYPE);
  }

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private static final class Settle extends SortedPass<SortRecord> {
    private final EventTable table;
    private final Settings settings;
    private final Erasures erasures;
    private final RowCodec codec;
    private final Encoder encoder;
    private transient EventDecoder decoder;
    private transient BatchCounts counts;
    private transient KeyVersions versions;
    private transient Map<Position, EventRow> rows;

    Settle(
        EventTable table, Settings settings, Erasures erasures, RowCodec codec, Encoder encoder) {
      this.table = table;
      this.settings = settings;
      this.erasures = erasures;
      this.codec = codec;
      this.encoder = encoder;
    }

    @Override
    public void open() {
      JobClasses.releaseWith(getRuntimeContext());
      decoder = new EventDecoder(table, settings, getRuntimeContext().getUserCodeClassLoader());
      counts = new BatchCounts(getRuntimeContext(), table.name());
      encoder.open(getRuntimeContext());
      startKey();
    }

    @Override
    protected void visit(SortRecord record) {
      EventRow row = codec.read(ByteReader.of(record.bytes()));
      Event read = row.toEvent(table, new Position(0, record.order()), row.time());
      Event settled = versions.add(read);
      if (Objects.requireNonNull(row.version()).unchanged().isEmpty()) {
        rows.put(read.position(), asOf(settled, row.cells(), row));
        return;
      }
      // A computed column may read one of the columns that were left out.
      Decoded decoded = decoder.decode(settled);
      if (decoded instanceof EventRow whole) {
        rows.put(read.position(), asOf(settled, whole.cells(), row));
      } else if (decoded instanceof Rejection rejection) {
        counts.rejectedAfterAll("a version of " + table.name(), rejection);
      }
    }

    @Override
    protected void endOfKey() {
      List<Settled> all = new ArrayList<>(rows.size());
      for (Event version : versions.all()) {
        EventRow row = rows.get(version.position());
        if (row != null) {
          String owner = Objects.requireNonNull(row.version()).owner();
          boolean erased = owner != null && erasures.covers(owner, row.time());
          all.add(new Settled(erased ? deletion(row) : row, version.position(), erased));
        }
      }
      Collections.reverse(all);
      encoder.write(all, this::emit);
      startKey();
    }

    @Override
    public void finish() throws InterruptedException {
      encoder.finish();
    }

    @Override
    public void close() throws Exception {
      encoder.close();
      super.close();
    }

    private void startKey() {
      versions = new KeyVersions();
      rows = new HashMap<>();
    }

    private static EventRow asOf(Event settled, @Nullable Object[] cells, EventRow read) {
      return new EventRow(
          cells,
          read.sent(),
          read.user(),
          read.type(),
          settled.time(),
          null,
          read.undeclared(),
          settled.version());
    }

    private EventRow deletion(EventRow row) {
      @Nullable Object[] cells = new Object[row.cells().length];
      table.primaryKey().stream().map(table::indexOf).forEach(key -> cells[key] = row.cells()[key]);
      return new EventRow(
          cells,
          new SentValue[row.sent().length],
          row.user(),
          row.type(),
          row.time(),
          null,
          null,
          Version.of(true, Objects.requireNonNull(row.version()).sequence(), null));
    }
  }
}
