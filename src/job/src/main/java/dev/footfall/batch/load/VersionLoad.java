package dev.footfall.batch.load;

import dev.footfall.FootfallException;
import dev.footfall.admin.Installer;
import dev.footfall.batch.FileVersions;
import dev.footfall.batch.SortRecord;
import dev.footfall.batch.TableInput;
import dev.footfall.config.Settings;
import dev.footfall.event.Position;
import dev.footfall.feature.Definitions;
import dev.footfall.file.Location;
import dev.footfall.pipeline.runtime.BatchCounts;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.Histories;
import dev.footfall.store.meta.KeyGroupAssignment;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.writer.EventWriter;
import dev.footfall.writer.VersionSweep;
import dev.footfall.writer.WriteObserver;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.accumulators.LongMaximum;
import org.apache.flink.api.common.accumulators.LongMinimum;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.jspecify.annotations.Nullable;

/**
 * Loads a keyed table's dump or change log from files into the table of versions, as one more
 * stream of the table's history. Readers ignore the stream until all of it is stored.
 *
 * <p>It needs no cut-over, because a version that is also in the topic or in an earlier load only
 * supersedes its copy. The rows are written with ordinary puts, so it needs no staging folder.
 */
public record VersionLoad(Store store, Definitions definitions, EventTable table) {
  private static final String ERASED = "footfall.load.erased-versions";
  private static final String FIRST = "footfall.load.first-version";
  private static final String LAST = "footfall.load.last-version";

  /** Runs the load. Its outcome counts the versions of erased users as {@code later}. */
  public Backfill.Outcome run(StreamExecutionEnvironment environment, Location input)
      throws Exception {
    new Installer(store).installEvents(table);
    environment.setMaxParallelism(KeyGroupAssignment.KEY_GROUPS);
    Histories histories = store.catalog().histories();
    StoredStream stream = histories.open(stream(0, System.currentTimeMillis()));
    Erasures erasures = store.erasures().read();
    Map<String, Object> counts;
    try {
      FileVersions.read(
              environment,
              new TableInput(table, input),
              definitions,
              store.settings(),
              erasures,
              new Write(table, stream, store.settings()))
          .sinkTo(new DiscardingSink<>());
      JobClient job = environment.executeAsync("footfall backfill");
      counts = job.getJobExecutionResult().get().getAllAccumulatorResults();
      if (!store.erasures().read(erasures).instants().equals(erasures.instants())) {
        throw new FootfallException(
            "A user was erased while the rows were written, so none were kept. Run it again.");
      }
    } catch (Exception failure) {
      discard(stream, failure);
      throw failure;
    }
    long first = (long) counts.getOrDefault(FIRST, Long.MAX_VALUE);
    long last = (long) counts.getOrDefault(LAST, Long.MIN_VALUE);
    if (first <= last) {
      histories.finish(
          stream(last + 1, Objects.requireNonNull(stream.load()).at()).numbered(stream.id()),
          first,
          last);
    }
    return new Backfill.Outcome(
        counts, (long) counts.getOrDefault(ERASED, 0L), 0, BatchCounts.named(counts));
  }

  private StoredStream stream(long cutOver, long at) {
    return new StoredStream(
        0,
        definitions.pipeline(),
        table.topic(),
        "",
        ParsingRules.of(table, store.settings()),
        Set.of(),
        new StoredStream.Load(StoredStream.Load.DEFAULT_SOURCE, cutOver, 0, 0, at, false));
  }

  private void discard(StoredStream stream, Exception failure) {
    try {
      new VersionSweep(store).removeStream(stream.id());
    } catch (FootfallException alsoFailed) {
      failure.addSuppressed(alsoFailed);
    }
  }

  /**
   * Returns the position of a loaded version, which breaks ties between versions of one time and
   * sequence. The partition is below Kafka's, so the topic wins, and a later load has higher
   * offsets.
   */
  static Position position(StoredStream load, int numberInKey) {
    return new Position(
        StoredStream.LOAD_PARTITION, (long) load.id() << Integer.SIZE | numberInKey);
  }

  @SuppressWarnings("NullAway.Init") // The stage calls open first.
  private static final class Write implements FileVersions.Encoder {
    private final EventTable table;
    private final StoredStream stream;
    private final Settings settings;
    private transient @Nullable Store store;
    private transient @Nullable EventWriter writer;
    private transient LongCounter erased;
    private transient LongMinimum first;
    private transient LongMaximum last;

    Write(EventTable table, StoredStream stream, Settings settings) {
      this.table = table;
      this.stream = stream;
      this.settings = settings;
    }

    @Override
    public void open(RuntimeContext task) {
      erased = task.getLongCounter(ERASED);
      first = new LongMinimum();
      last = new LongMaximum();
      task.addAccumulator(FIRST, first);
      task.addAccumulator(LAST, last);
      store = Store.open(settings);
      writer =
          new EventWriter(
              store,
              List.of(new EventWriter.Target(table, stream)),
              task.getTaskInfo().getNumberOfParallelSubtasks(),
              WriteObserver.NONE);
    }

    @Override
    public void write(List<FileVersions.Settled> newestFirst, Consumer<SortRecord> out) {
      long ofErased = newestFirst.stream().filter(FileVersions.Settled::erased).count();
      // The key may be the erased id itself, and these deletions would have nothing to hide.
      if (ofErased > 0
          && newestFirst.stream()
              .allMatch(each -> Objects.requireNonNull(each.row().version()).deleted())) {
        erased.add((long) newestFirst.size());
        return;
      }
      erased.add(ofErased);
      int number = newestFirst.size();
      try {
        for (FileVersions.Settled version : newestFirst) {
          long time = version.row().time();
          Objects.requireNonNull(writer)
              .write(0, version.row().toEvent(table, position(stream, --number), time));
          first.add(time);
          last.add(time);
        }
      } catch (InterruptedException cancelled) {
        Thread.currentThread().interrupt();
        throw new CancellationException("The backfill was cancelled");
      }
    }

    @Override
    public void finish() throws InterruptedException {
      Objects.requireNonNull(writer).flush();
    }

    @Override
    public void close() {
      if (writer != null) {
        writer.close();
      }
      if (store != null) {
        store.close();
      }
    }
  }
}
