package dev.footfall.store.meta;

import dev.footfall.FootfallException;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.hbase.UnreadableDataException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.hbase.TableNotFoundException;

/**
 * Gives typed access to what the meta table records about views, pipelines, jobs and event schemas.
 * Readers use it instead of a definitions file. It caches nothing.
 */
public final class StoredCatalog {
  public static final int LAYOUT = 2;
  public static final String CATALOG = "catalog";
  public static final String VERSION = "layout";
  public static final String CLAIMS = "claims";
  public static final String PIPELINES = "pipelines";
  public static final String DEFAULT_VIEW = "user_profile";
  private static final String DEFAULT_PIPELINE = "main";
  private static final String HEARTBEATS = "heartbeats:";

  private static final String JOBS = "jobs";
  private static final String FINAL_CLOCKS = "final-clocks";
  private static final String READER_EPOCHS = "readings";
  public static final String EVENT_SCHEMAS = "event-schemas";

  private final MetaTable meta;
  private final String namespace;

  public StoredCatalog(MetaTable meta, String namespace) {
    this.meta = meta;
    this.namespace = namespace;
  }

  /** Each stored view, with the features of all the pipelines that write to it. */
  public List<ViewSchema> views() {
    requireInstalled();
    return ownership().views();
  }

  public ViewSchema view(String name) {
    List<ViewSchema> views = views();
    List<String> names = views.stream().map(ViewSchema::name).toList();
    if (!names.contains(name)) {
      throw new UnknownViewException(
          name,
          names,
          pipelines().stream().anyMatch(each -> each.manifest().requestView(name).isPresent()));
    }
    return views.get(names.indexOf(name));
  }

  /** Returns the only stored view if there is just one, and {@code user_profile} otherwise. */
  public ViewSchema defaultView() {
    List<ViewSchema> views = views();
    return views.size() == 1 ? views.get(0) : view(DEFAULT_VIEW);
  }

  /** Returns the time zone of the dates in the index. */
  public ZoneId zone() {
    return defaultPipeline()
        .or(() -> pipelines().stream().findFirst())
        .map(pipeline -> ZoneId.of(pipeline.manifest().zone()))
        .orElse(ZoneOffset.UTC);
  }

  /**
   * Returns the only pipeline if there is just one, and {@code main} otherwise. Published views do
   * not count as pipelines here.
   */
  public Optional<StoredPipeline> defaultPipeline() {
    List<StoredPipeline> hosts =
        pipelines().stream().filter(pipeline -> pipeline.guest() == null).toList();
    return hosts.stream()
        .filter(host -> hosts.size() == 1 || host.name().equals(DEFAULT_PIPELINE))
        .findFirst();
  }

  public List<Heartbeat> heartbeats(TableKey key) {
    return heartbeats(key.pipeline()).stream().filter(beat -> beat.table() == key.table()).toList();
  }

  /** Returns the heartbeats of all the pipeline's tables. */
  public List<Heartbeat> heartbeats(String pipeline) {
    return meta.values(HEARTBEATS + pipeline, Heartbeat.class);
  }

  /**
   * Returns the oldest {@link Heartbeat#currentAt} of the pipeline's partitions, or 0 if it has no
   * heartbeats.
   */
  public long currentAt(String pipeline) {
    return latestHeartbeats(pipeline).stream().mapToLong(Heartbeat::currentAt).min().orElse(0);
  }

  /** Returns the heartbeats without those of any topic that a table read before its current one. */
  public List<Heartbeat> latestHeartbeats(String pipeline) {
    List<Heartbeat> heartbeats = heartbeats(pipeline);
    Map<Integer, String> topics = new HashMap<>();
    heartbeats.stream()
        .sorted(Comparator.comparingLong(Heartbeat::currentAt))
        .forEach(beat -> topics.put(beat.table(), beat.topic()));
    return heartbeats.stream()
        .filter(beat -> beat.topic().equals(topics.get(beat.table())))
        .toList();
  }

  public void recordHeartbeat(String pipeline, Heartbeat heartbeat) {
    meta.write(HEARTBEATS + pipeline, qualifier(heartbeat), heartbeat);
  }

  /**
   * Deletes some of a pipeline's heartbeats. With none left, readers see it as stale until its job
   * reports again.
   */
  public void forgetHeartbeats(String pipeline, Predicate<Heartbeat> unwanted) {
    List<String> cells =
        heartbeats(pipeline).stream().filter(unwanted).map(StoredCatalog::qualifier).toList();
    if (!cells.isEmpty()) {
      meta.delete(HEARTBEATS + pipeline, cells);
    }
  }

  private static String qualifier(Heartbeat beat) {
    return beat.partition() + (beat.table() == 0 ? "" : "#" + beat.table());
  }

  /**
   * The history whose events the pipeline counts for a table: its own, or its host's if it is a
   * published view.
   */
  public History historyOf(StoredPipeline pipeline, EventTable table) {
    StoredPipeline.Guest guest = pipeline.guest();
    return histories().of(guest == null ? pipeline.name() : guest.host(), table);
  }

  /** The views and tables that were created in the SQL client. */
  public SqlObjects sqlRelations() {
    return new SqlObjects(meta, "sql-relations");
  }

  public Histories histories() {
    return new Histories(meta, this);
  }

  public VersionSweeps sweeps() {
    return new VersionSweeps(meta);
  }

  public MirroredViews mirrors() {
    return new MirroredViews(meta);
  }

  public StoredModels models() {
    return new StoredModels(meta);
  }

  public SqlObjects sqlFunctions() {
    return new SqlObjects(meta, "sql-functions");
  }

  public List<StoredPipeline> pipelines() {
    return installed() ? meta.values(PIPELINES, StoredPipeline.class) : List.of();
  }

  public Optional<StoredPipeline> pipeline(String name) {
    return pipelines().stream().filter(pipeline -> pipeline.name().equals(name)).findFirst();
  }

  /** Returns a pipeline that the user has named, and throws if there is none of that name. */
  public StoredPipeline requirePipeline(String name) {
    return pipeline(name)
        .orElseThrow(() -> new FootfallException("Pipeline '" + name + "' has never run here."));
  }

  /** Returns the manifest of the definitions that the pipeline last ran. */
  public Optional<Manifest> manifest(String pipeline) {
    return pipeline(pipeline).map(StoredPipeline::manifest);
  }

  /** By view, the revision that the pipeline's cells should have. */
  public Map<String, Long> revisions(String pipeline) {
    return ownership().claims().stream()
        .filter(owner -> owner.pipeline().equals(pipeline))
        .collect(Collectors.toMap(owner -> owner.view().name(), ColumnOwnership::revision));
  }

  /**
   * Returns, by qualifier, the readiness of the view's features that have been or are being filled.
   */
  public Map<String, Readiness> readiness(String view) {
    Map<String, Readiness> readiness = new TreeMap<>();
    ownership()
        .on(view)
        .forEach(
            owner ->
                readiness.putAll(new Revisions(meta, owner.pipeline(), view).readiness(owner)));
    return readiness;
  }

  /** Like {@link #readiness(String)}, but for only one pipeline's features. */
  public Map<String, Readiness> readiness(String pipeline, String view) {
    return ownership()
        .of(pipeline, view)
        .map(new Revisions(meta, pipeline, view)::readiness)
        .orElse(Map.of());
  }

  /** Whether any of the pipeline's features in the view is still filling. */
  public boolean isFilling(String pipeline, String view) {
    return readiness(pipeline, view).values().stream().anyMatch(Readiness::filling);
  }

  /** Records the as-of time at which a bounded run ended. No row has it if none changed then. */
  public void recordFinalClock(String pipeline, long instant) {
    meta.write(FINAL_CLOCKS, pipeline, instant);
  }

  public Optional<Long> finalClock(String pipeline) {
    return meta.value(FINAL_CLOCKS, pipeline, Long.class);
  }

  public void forgetJob(String pipeline) {
    meta.delete(JOBS, List.of(pipeline));
  }

  public Optional<StoredJob> job(String pipeline) {
    return installed() ? meta.value(JOBS, pipeline, StoredJob.class) : Optional.empty();
  }

  public void recordJob(String pipeline, StoredJob job) {
    meta.write(JOBS, pipeline, job);
  }

  public ReaderEpochs readerEpochs(TableKey key, int partition) {
    return meta.value(READER_EPOCHS, partition + " " + key.qualifier(), ReaderEpochs.class)
        .orElse(ReaderEpochs.NONE);
  }

  /** By partition, the lowest offset at which any of the pipeline's jobs has started. */
  Map<Integer, Long> firstOffsets(String pipeline) {
    Map<Integer, Long> first = new TreeMap<>();
    meta.readRow(READER_EPOCHS, ReaderEpochs.class)
        .forEach(
            (name, epochs) -> {
              String[] parts = name.split(" ", 2);
              if (parts[1].equals(pipeline)) {
                epochs.value().starts().stream()
                    .findFirst()
                    .ifPresent(start -> first.put(Integer.valueOf(parts[0]), start.offset()));
              }
            });
    return first;
  }

  public void recordReaderEpochs(TableKey key, int partition, ReaderEpochs epochs) {
    meta.write(READER_EPOCHS, partition + " " + key.qualifier(), epochs);
  }

  public StoredCatalog until(Deadline deadline) {
    return new StoredCatalog(meta.until(deadline), namespace);
  }

  public EventSchema eventSchema(long id) {
    String name = HexFormat.of().toHexDigits(id);
    return meta.read(EVENT_SCHEMAS, name, EventSchema.class)
        .orElseThrow(
            () ->
                new UnreadableDataException(
                    "The meta table lacks the event schema "
                        + name
                        + ". Run the definitions that stored these events to record it again."))
        .value();
  }

  public void requireInstalled() {
    if (!installed()) {
      throw new FootfallException(
          "Nothing is stored in the HBase namespace '"
              + namespace
              + "' yet. Start a pipeline with `footfall run`, or set footfall.namespace.");
    }
  }

  /**
   * Whether any pipeline has been installed. Throws if the tables have a newer layout than this
   * code knows.
   */
  public boolean installed() {
    int layout;
    try {
      layout = meta.value(CATALOG, VERSION, Integer.class).orElse(0);
    } catch (FootfallException e) {
      if (HBaseCalls.has(e, TableNotFoundException.class)) {
        return false;
      }
      throw e;
    }
    if (layout > LAYOUT) {
      throw new UnreadableDataException(
          String.format(
              "The tables in the HBase namespace '%s' have layout %s, and this Footfall knows"
                  + " layouts up to %s. Use a newer Footfall.",
              namespace, layout, LAYOUT));
    }
    return layout > 0;
  }

  public OwnershipRegistry ownership() {
    return meta.value(CATALOG, CLAIMS, OwnershipRegistry.class).orElse(OwnershipRegistry.NONE);
  }
}
