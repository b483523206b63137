package dev.footfall.batch.load;

import dev.footfall.FootfallException;
import dev.footfall.admin.Installer;
import dev.footfall.batch.FileEvents;
import dev.footfall.batch.SortRecord;
import dev.footfall.batch.TableInput;
import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.feature.Definitions;
import dev.footfall.file.Location;
import dev.footfall.history.HistoryResolver;
import dev.footfall.pipeline.runtime.BatchCounts;
import dev.footfall.pipeline.runtime.KeyGroups;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.KeyGroupAssignment;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.value.ByteWriter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.CollectionUtil;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Loads one table's events before a cut-over time from files into the event table and its index. A
 * Flink batch job sorts the events by region and writes HFiles, which HBase then bulk loads.
 *
 * <p>Each run is recorded as a separate stream of the pipeline's history, and stores only the
 * events that earlier backfills lack.
 *
 * @param source the name given with {@code --source}, or null if there is none
 */
public record Backfill(
    Store store, Definitions definitions, EventTable table, long cutOver, @Nullable String source) {
  private static final String LATER = "footfall.left-to-the-job";

  /**
   * The counts that the command reports.
   *
   * @param later accepted events that were not stored, because they are at or after the cut-over or
   *     belong to an erased user
   * @param alreadyStored accepted events that an earlier backfill has stored
   * @param counts the job's accumulators, from which {@link RunReport} reads
   * @param badRows the first rejected records, each with its file and line
   */
  public record Outcome(
      Map<String, Object> counts, long later, long alreadyStored, List<String> badRows) {}

  /**
   * Runs the backfill. No event is visible until HBase has loaded all the files, so a failed run
   * can be repeated.
   */
  public Outcome run(
      StreamExecutionEnvironment environment, Location input, Consumer<String> progress)
      throws Exception {
    Staging staging = Staging.create(store);

    Settings settings = store.settings();
    new Installer(store).installEvents(table);
    environment.setMaxParallelism(KeyGroupAssignment.KEY_GROUPS);
    History earlier = earlierLoads();
    StoredStream stream = openStream();
    Erasures erasures = store.erasures().read();
    try (BulkEventWriter loader = new BulkEventWriter(store, table, staging, 0, null, time -> {});
        CloseableIterator<String> written =
            files(
                    environment,
                    input,
                    new Encode(table, stream, settings, cutOver, erasures),
                    new HFileWriteOperator(table, settings, staging, stream, earlier))
                .collectAsync()) {
      JobClient job = environment.executeAsync("footfall backfill");
      List<String> files = CollectionUtil.iteratorToList(written);
      Map<String, Object> counts = job.getJobExecutionResult().get().getAllAccumulatorResults();
      LoadCounts.Totals totals = LoadCounts.Totals.of(counts);
      if (!files.isEmpty()) {
        requireNew(totals, earlier, environment);
        requireNoNewErasure(erasures);
        progress.accept("Loading " + files.size() + " files into HBase.");
        loader.load(files);
        if (!HistoryExtent.all(earlierLoads()).equals(HistoryExtent.all(earlier))) {
          throw new FootfallException(
              "Another backfill of the topic finished meanwhile, and may have the same events. Run this one again.");
        }
        store.catalog().histories().finish(stream, totals.added().first(), totals.added().last());
      }
      return new Outcome(
          counts,
          (long) counts.getOrDefault(LATER, 0L),
          totals.alreadyStored(),
          BatchCounts.named(counts));
    } finally {
      staging.delete(store);
    }
  }

  private StoredStream openStream() {

    StoredStream.Load load =
        new StoredStream.Load(sourceName(), cutOver, 0, 0, System.currentTimeMillis(), false);
    return store
        .catalog()
        .histories()
        .open(
            new StoredStream(
                0,
                definitions.pipeline(),
                table.topic(),
                "",
                ParsingRules.of(table, store.settings()),
                Set.of(),
                load));
  }

  private String sourceName() {
    return Objects.requireNonNullElse(source, StoredStream.Load.DEFAULT_SOURCE);
  }

  private void requireNew(
      LoadCounts.Totals totals, History earlier, StreamExecutionEnvironment environment)
      throws Exception {
    LoadOverlap overlap = new LoadOverlap(store, table, earlier, sourceName());
    overlap.requireComparable(totals);
    if (source == null) {
      overlap.requireOneSource(totals, environment);
    }
  }

  private History earlierLoads() {
    History history = new HistoryResolver(store, table).forReading(definitions.pipeline());
    return history.withSegments(List.of()).withStreams(history.loads());
  }

  private void requireNoNewErasure(Erasures before) {
    if (!store.erasures().read(before).instants().equals(before.instants())) {
      throw new FootfallException(
          "A user was erased while the files were written, so none were loaded. Run it again.");
    }
  }

  private DataStream<String> files(
      StreamExecutionEnvironment environment,
      Location input,
      Encode encode,
      HFileWriteOperator write) {
    DataStream<SortRecord> byRegion =
        FileEvents.read(
                environment,
                new TableInput(table, input),
                definitions,
                store.settings(),
                store.erasures().read(),
                encode)
            .flatMap(new ToRegion(BulkEventWriter.Regions.of(store)), SortRecord.TYPE)
            .name("Find regions");
    return write.over(List.of(byRegion), "Write HFiles", Types.STRING);
  }

  private static final class Encode implements FileEvents.Encoder {
    private final EventTable table;
    private final StoredStream stream;
    private final Settings settings;
    private final long cutOver;
    private final Erasures erasures;
    private transient BulkEvent.@Nullable Encoder encoder;

    Encode(
        EventTable table, StoredStream stream, Settings settings, long cutOver, Erasures erasures) {
      this.stream = stream;
      this.table = table;
      this.settings = settings;
      this.cutOver = cutOver;
      this.erasures = erasures;
    }

    @Override
    public void write(EventEvaluator.Accepted event, ByteWriter out) {
      if (encoder == null) {
        encoder = new BulkEvent.Encoder(table, stream, settings);
      }
      if (event.row().time() < cutOver
          && !erasures.covers(event.row().user(), event.row().time())) {
        encoder.write(event.row(), out);
      }
    }
  }

  /**
   * Keys each event by its HBase region, and orders it by its row key. The regions' keys are spread
   * evenly over Flink's key groups, so that each task writes about the same number of regions. An
   * event that {@link Encode} left empty is counted and dropped.
   */
  private static final class ToRegion extends RichFlatMapFunction<SortRecord, SortRecord> {
    private final BulkEventWriter.Regions regions;
    private final List<String> keys =
        List.copyOf(
            new KeyGroups(
                    KeyGroupAssignment.KEY_GROUPS,
                    KeyGroupRange.of(0, KeyGroupAssignment.KEY_GROUPS - 1))
                .anchors());

    ToRegion(BulkEventWriter.Regions regions) {
      this.regions = regions;
    }

    @Override
    public void flatMap(SortRecord event, Collector<SortRecord> out) {
      if (event.bytes().length == 0) {
        getRuntimeContext().getLongCounter(LATER).add(1L);
        return;
      }
      byte[] row = BulkEvent.rowKey(event.bytes());
      out.collect(
          new SortRecord(
              keys.get((int) ((long) regions.of(row) * keys.size() / regions.starts().size())),
              BulkEvent.order(row),
              event.bytes()));
    }
  }
}
