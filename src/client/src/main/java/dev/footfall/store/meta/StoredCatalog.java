package dev.footfall.store.meta;

import dev.footfall.FootfallException;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.hbase.UnreadableDataException;
import dev.footfall.store.meta.MetaTable.Stored;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hadoop.hbase.TableNotFoundException;

/** What the meta table says of the stored data, so that readers need no definitions file. */
public final class StoredCatalog {
  public static final int LAYOUT = 2;
  public static final String CATALOG = "catalog";
  public static final String VERSION = "layout";
  public static final String CLAIMS = "claims";
  public static final String PIPELINES = "pipelines";
  private static final String USUAL_PIPELINE = "main";
  private static final String HEARTBEATS = "heartbeats:";

  private static final String JOBS = "jobs";
  private static final String READINGS = "readings";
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
    return claims().views();
  }

  public ViewSchema view(String name) {
    List<ViewSchema> views = views();
    List<String> names = views.stream().map(ViewSchema::name).toList();
    if (!names.contains(name)) {
      throw new FootfallException(
          "No view '" + name + "' is stored. Name one of these: " + String.join(", ", names));
    }
    return views.get(names.indexOf(name));
  }

  /** The only stored view, or else {@code user_profile}. */
  public ViewSchema usualView() {
    List<ViewSchema> views = views();
    return views.size() == 1 ? views.get(0) : view("user_profile");
  }

  /** The zone of the index's dates. */
  public ZoneId zone() {
    return usualPipeline()
        .or(() -> pipelines().stream().findFirst())
        .map(pipeline -> ZoneId.of(pipeline.outline().zone()))
        .orElse(ZoneOffset.UTC);
  }

  /** The only pipeline that is not a published view, or else {@code main}. */
  public Optional<StoredPipeline> usualPipeline() {
    List<StoredPipeline> hosts =
        pipelines().stream().filter(pipeline -> pipeline.guest() == null).toList();
    return hosts.stream()
        .filter(host -> hosts.size() == 1 || host.name().equals(USUAL_PIPELINE))
        .findFirst();
  }

  public List<Heartbeat> heartbeats(String pipeline) {
    return meta.readRow(HEARTBEATS + pipeline, Heartbeat.class).values().stream()
        .map(Stored::value)
        .toList();
  }

  public void recordHeartbeat(String pipeline, Heartbeat beat) {
    meta.write(HEARTBEATS + pipeline, Integer.toString(beat.partition()), beat);
  }

  /** Until the job reports again, readers are told that the pipeline is stale. */
  public void forgetHeartbeats(String pipeline) {
    List<String> partitions =
        List.copyOf(meta.readRow(HEARTBEATS + pipeline, Heartbeat.class).keySet());
    if (!partitions.isEmpty()) {
      meta.delete(HEARTBEATS + pipeline, partitions);
    }
  }

  /**
   * The history whose events the pipeline counts: its own, or its host's if it is a published view.
   */
  public History historyOf(StoredPipeline pipeline) {
    StoredPipeline.Guest guest = pipeline.guest();
    return histories().of(guest == null ? pipeline.name() : guest.host());
  }

  /** The views and tables that were created in the SQL client. */
  public SqlObjects sqlRelations() {
    return new SqlObjects(meta, "sql-relations");
  }

  public Histories histories() {
    return new Histories(meta, this);
  }

  public StoredModels models() {
    return new StoredModels(meta);
  }

  public SqlObjects sqlFunctions() {
    return new SqlObjects(meta, "sql-functions");
  }

  public List<StoredPipeline> pipelines() {
    if (!installed()) {
      return List.of();
    }
    return meta.readRow(PIPELINES, StoredPipeline.class).values().stream()
        .map(Stored::value)
        .toList();
  }

  public Optional<StoredPipeline> pipeline(String name) {
    return pipelines().stream().filter(pipeline -> pipeline.name().equals(name)).findFirst();
  }

  /** By view, the revision that the pipeline's cells should have. */
  public Map<String, Long> revisions(String pipeline) {
    return claims().claims().stream()
        .filter(claim -> claim.pipeline().equals(pipeline))
        .collect(Collectors.toMap(claim -> claim.view().name(), ColumnOwnership::revision));
  }

  /** By qualifier, for the view's features that an upgrade has added or changed. */
  public Map<String, Readiness> readiness(String view) {
    Map<String, Readiness> readiness = new TreeMap<>();
    claims()
        .on(view)
        .forEach(
            claim ->
                readiness.putAll(new Revisions(meta, claim.pipeline(), view).readiness(claim)));
    return readiness;
  }

  /** As {@link #readiness(String)}, for one pipeline's features. */
  public Map<String, Readiness> readiness(String pipeline, String view) {
    return claims()
        .of(pipeline, view)
        .map(new Revisions(meta, pipeline, view)::readiness)
        .orElse(Map.of());
  }

  public void forgetJob(String pipeline) {
    meta.delete(JOBS, List.of(pipeline));
  }

  public Optional<StoredJob> job(String pipeline) {
    return installed()
        ? meta.read(JOBS, pipeline, StoredJob.class).map(Stored::value)
        : Optional.empty();
  }

  public void recordJob(String pipeline, StoredJob job) {
    meta.write(JOBS, pipeline, job);
  }

  public ReaderEpochs readings(String pipeline, int partition) {
    return meta.read(READINGS, partition + " " + pipeline, ReaderEpochs.class)
        .map(Stored::value)
        .orElse(ReaderEpochs.NONE);
  }

  /** By partition, the lowest offset at which any of the pipeline's jobs has started. */
  Map<Integer, Long> firstOffsets(String pipeline) {
    Map<Integer, Long> first = new TreeMap<>();
    meta.readRow(READINGS, ReaderEpochs.class)
        .forEach(
            (name, readings) -> {
              String[] parts = name.split(" ", 2);
              if (parts[1].equals(pipeline)) {
                readings.value().starts().stream()
                    .findFirst()
                    .ifPresent(start -> first.put(Integer.valueOf(parts[0]), start.offset()));
              }
            });
    return first;
  }

  public void recordReadings(String pipeline, int partition, ReaderEpochs readings) {
    meta.write(READINGS, partition + " " + pipeline, readings);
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

  /** Whether a pipeline has been installed. A layout newer than this code's is refused. */
  public boolean installed() {
    int layout;
    try {
      layout = meta.read(CATALOG, VERSION, Integer.class).map(Stored::value).orElse(0);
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

  public OwnershipRegistry claims() {
    return meta.read(CATALOG, CLAIMS, OwnershipRegistry.class)
        .map(Stored::value)
        .orElse(OwnershipRegistry.NONE);
  }
}
