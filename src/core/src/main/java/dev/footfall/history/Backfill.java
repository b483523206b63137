package dev.footfall.history;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.EventTable;
import dev.footfall.pipeline.intake.Admission;
import dev.footfall.pipeline.intake.BatchCounts;
import dev.footfall.pipeline.intake.RunReport;
import dev.footfall.pipeline.view.KeyGroups;
import dev.footfall.store.BulkEvent;
import dev.footfall.store.BulkEventWriter;
import dev.footfall.store.BulkTable;
import dev.footfall.store.CutOver;
import dev.footfall.store.Erasures;
import dev.footfall.store.KeyRange;
import dev.footfall.store.Share;
import dev.footfall.store.Store;
import dev.footfall.store.StoredEvent;
import dev.footfall.store.StoredPipeline;
import dev.footfall.value.ByteWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.MapFunction;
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

/** Stores a history's events before a cut-over, and their index, by bulk load. */
public final class Backfill {
  private static final String LATER = "footfall.left-to-the-job";
  private static final int RANGES_A_TASK = 4;

  /**
   * What was read.
   *
   * @param later accepted events that were not stored, being from the cut-over on or of an erased
   *     user
   * @param badRows the first of the rejected records, each with its place
   */
  public record Outcome(RunReport report, long later, List<String> badRows) {}

  private final Store store;
  private final Definitions definitions;
  private final Settings settings;
  private final long cutOver;

  public Backfill(Store store, Definitions definitions, Settings settings, long cutOver) {
    this.store = store;
    this.definitions = definitions;
    this.settings = settings;
    this.cutOver = cutOver;
  }

  /**
   * Nothing shows until all the files are written. If the load then fails, running it again mends
   * that.
   */
  public Outcome run(StreamExecutionEnvironment environment, Path input, Consumer<String> progress)
      throws Exception {
    String staging = BulkTable.newStaging(store);
    String topic = definitions.events().topic();
    store.installEvents(definitions.events());
    environment.setMaxParallelism(Share.KEY_GROUPS);
    Optional<CutOver> recorded = store.catalog().cutOver(topic);
    if (recorded.isEmpty()) {
      requireRoom(environment);
    } else if (recorded.get().instant() != cutOver) {
      throw new FootfallException(
          "The history of '%s' has the cut-over %s. Give that one."
              .formatted(topic, Instant.ofEpochMilli(recorded.get().instant())));
    }
    Erasures erasures = store.erasures().read(Erasures.NONE);
    try (BulkEventWriter loader = new BulkEventWriter(store, definitions.events(), staging, 0);
        CloseableIterator<String> written =
            files(environment, input, staging, erasures).collectAsync()) {
      JobClient job = environment.executeAsync("footfall backfill");
      List<String> files = CollectionUtil.iteratorToList(written);
      Map<String, Object> counts = job.getJobExecutionResult().get().getAllAccumulatorResults();
      if (!files.isEmpty()) {
        requireSame(erasures);
        begin(environment, recorded.isEmpty());
        progress.accept("Loading " + files.size() + " files into HBase.");
        loader.load(files);
        store.catalog().recordCutOver(topic, new CutOver(cutOver, true));
      }
      return new Outcome(
          RunReport.of(counts), (long) counts.getOrDefault(LATER, 0L), BatchCounts.named(counts));
    } finally {
      BulkTable.deleteStaging(store, staging);
    }
  }

  private void requireSame(Erasures before) {
    if (!store.erasures().read(before).instants().equals(before.instants())) {
      throw new FootfallException(
          "A user was erased while the files were written, so none were loaded. Run it again.");
    }
  }

  /** No job starts once this is on record, but one may have since the first check. */
  private void begin(StreamExecutionEnvironment environment, boolean first) throws Exception {
    String topic = definitions.events().topic();
    store.catalog().recordCutOver(topic, new CutOver(cutOver, false));
    try {
      if (first) {
        requireRoom(environment);
      }
    } catch (FootfallException refusal) {
      store.catalog().forgetCutOver(topic);
      throw refusal;
    }
  }

  /** Each instant's events must come from one side alone. */
  private void requireRoom(StreamExecutionEnvironment environment) throws Exception {
    String topic = definitions.events().topic();
    List<StoredPipeline> readers =
        store.catalog().pipelines().stream()
            .filter(pipeline -> pipeline.outline().topic().equals(topic))
            .toList();
    if (readers.isEmpty()) {
      return;
    }
    readers.forEach(store::requireStopped);
    int ranges = RANGES_A_TASK * environment.getParallelism();
    long oldest =
        Collections.min(
            environment
                .fromSequence(0, ranges - 1L)
                .map(new OldestEvent(settings, topic, ranges), Types.LONG)
                .executeAndCollect("footfall backfill: check", ranges));
    if (oldest < cutOver) {
      throw new FootfallException(
          "Events of '%s' are already stored from %s on, and would count twice. Give a --cut-over no later than that, or use a new footfall.namespace."
              .formatted(topic, Instant.ofEpochMilli(oldest)));
    }
  }

  private DataStream<String> files(
      StreamExecutionEnvironment environment, Path input, String staging, Erasures erasures) {
    Encode encode = new Encode(definitions.events(), settings, cutOver, erasures);
    DataStream<Item> byRegion =
        FileEvents.read(environment, input, definitions, settings, encode)
            .flatMap(new ToRegion(BulkEventWriter.Regions.of(store)), Item.TYPE)
            .name("Find regions");
    return Item.sorted(Item.stamped(byRegion))
        .process(
            new WriteFiles(definitions.events(), settings, staging, System.currentTimeMillis()),
            Types.STRING)
        .name("Write HFiles");
  }

  private record OldestEvent(Settings settings, String topic, int ranges)
      implements MapFunction<Long, Long> {
    @Override
    public Long map(Long range) {
      try (Store store = Store.open(settings);
          Stream<StoredEvent> events =
              store.events().scan(KeyRange.evenParts(ranges).get(range.intValue()))) {
        return events
            .filter(stored -> stored.schema().topic().equals(topic))
            .mapToLong(stored -> stored.event().time())
            .min()
            .orElse(Long.MAX_VALUE);
      }
    }
  }

  private static final class Encode implements FileEvents.Encoder {
    private final EventTable table;
    private final Settings settings;
    private final long cutOver;
    private final Erasures erasures;
    private transient BulkEvent.@Nullable Encoder encoder;

    Encode(EventTable table, Settings settings, long cutOver, Erasures erasures) {
      this.table = table;
      this.settings = settings;
      this.cutOver = cutOver;
      this.erasures = erasures;
    }

    @Override
    public void write(Admission.Passed event, ByteWriter out) {
      if (encoder == null) {
        encoder = new BulkEvent.Encoder(table, settings);
      }
      if (event.row().time() < cutOver
          && !erasures.covers(event.row().user(), event.row().time())) {
        encoder.write(event.row(), out);
      }
    }
  }

  /** Each region gets a key of its own, chosen so that tasks get equal shares of them. */
  private static final class ToRegion extends RichFlatMapFunction<Item, Item> {
    private final BulkEventWriter.Regions regions;
    private final List<String> keys =
        List.copyOf(
            new KeyGroups(Share.KEY_GROUPS, KeyGroupRange.of(0, Share.KEY_GROUPS - 1)).anchors());

    ToRegion(BulkEventWriter.Regions regions) {
      this.regions = regions;
    }

    @Override
    public void flatMap(Item event, Collector<Item> out) {
      if (event.bytes().length == 0) {
        getRuntimeContext().getLongCounter(LATER).add(1L);
        return;
      }
      byte[] row = BulkEvent.rowKey(event.bytes());
      out.collect(
          new Item(
              keys.get((int) ((long) regions.of(row) * keys.size() / regions.starts().size())),
              BulkEvent.order(row),
              event.bytes()));
    }
  }
}
