package dev.footfall.pipeline.runtime;

import dev.footfall.FootfallException;
import dev.footfall.client.Events;
import dev.footfall.config.Settings;
import dev.footfall.erasure.RetractionRequests;
import dev.footfall.history.EventHistory;
import dev.footfall.history.PastEvent;
import dev.footfall.history.TableHistory;
import dev.footfall.schema.Manifest;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.ReaderEpochs;
import dev.footfall.store.meta.Revisions;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.meta.TableKey;
import dev.footfall.writer.RowCleaner;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One operator's {@link JobMetadata} in HBase. The connection, the threads and the erasure poller
 * belong to {@link JobResources}, which the operator shares with the rest of its job.
 */
public final class HBaseMetadata implements JobMetadata, StoredData {
  private static final Logger LOG = LoggerFactory.getLogger(HBaseMetadata.class);

  private record PipelineFactory(Settings settings, String pipeline) implements Factory {
    @Override
    public JobMetadata open(RuntimeContext task) {
      return new HBaseMetadata(
          JobResources.acquire(task.getJobInfo().getJobId(), settings),
          pipeline,
          task.getUserCodeClassLoader());
    }
  }

  private record HistoryEvents(EventHistory events) implements Events {
    @Override
    public Stream<PastEvent> scan(List<HistoryExtent> extents, KeyRange range) {
      return events.within(extents).scan(range);
    }

    @Override
    public Stream<PastEvent> ofUser(HistoryExtent extent, String user, long from, long to) {
      return events.within(List.of(extent)).ofUser(user, from, to);
    }
  }

  private final JobResources shared;
  private final String pipeline;
  private final ClassLoader userCode;
  private Future<?> heartbeatWrite = CompletableFuture.completedFuture(true);
  private Future<?> repairFetch = CompletableFuture.completedFuture(true);
  private Future<?> retractionExchange = CompletableFuture.completedFuture(true);
  private boolean closed;

  private HBaseMetadata(JobResources shared, String pipeline, ClassLoader userCode) {
    this.shared = shared;
    this.pipeline = pipeline;
    this.userCode = userCode;
  }

  public static Factory factory(Settings settings, String pipeline) {
    return new PipelineFactory(settings, pipeline);
  }

  @Override
  public ErasureWatch watchErasures() {
    return shared.watchErasures();
  }

  @Override
  public History history(int table) {
    return catalog().histories().of(new TableKey(pipeline, table));
  }

  @Override
  public Optional<Manifest> installedManifest() {
    return catalog().manifest(pipeline);
  }

  @Override
  public ReaderEpochs readerEpochs(TableKey owner, int partition) {
    return catalog().readerEpochs(owner, partition);
  }

  @Override
  public void recordReaderEpochs(TableKey table, int partition, ReaderEpochs epochs) {
    catalog().recordReaderEpochs(table, partition, epochs);
  }

  @Override
  public void publishHeartbeats(List<Heartbeat> heartbeats) {
    if (heartbeatWrite.isDone()) {
      heartbeatWrite =
          attempt(() -> write(heartbeats), "The heartbeat waits for the next checkpoint.");
    }
  }

  @Override
  public Map<String, Long> wantedRevisions() {
    return catalog().revisions(pipeline);
  }

  @Override
  public void recordRevision(String view, KeyGroups groups, long revision) {
    revisions(view)
        .recordRevision(
            groups.range().getStartKeyGroup(), groups.range().getEndKeyGroup(), revision);
  }

  @Override
  public void recordFinalClock(long instant) {
    catalog().recordFinalClock(pipeline, instant);
  }

  @Override
  public void recordGaps(String view, Map<String, Long> completeFrom) {
    revisions(view).recordGaps(completeFrom);
  }

  @Override
  public void resetCoverage(String view, List<String> measures, long fillId) {
    revisions(view).resetCoverage(measures, fillId);
  }

  @Override
  public void recordCoverage(
      String view, String measure, long fillId, long spanned, long intact, boolean replacing) {
    revisions(view).recordCoverage(measure, fillId, spanned, intact, replacing);
  }

  @Override
  public void fetchRepairs(String view, KeyGroups groups, Consumer<List<String>> receiver) {
    if (repairFetch.isDone()) {
      repairFetch =
          attempt(
              () -> receiver.accept(revisions(view).takeRepairs(groups::holds)),
              "Repairs wait for the next checkpoint.");
    }
  }

  @Override
  public void exchangeRetractions(
      String view,
      Map<String, List<String>> answers,
      Consumer<Map<String, RetractionRequests.Request>> receiver) {
    if (retractionExchange.isDone()) {
      retractionExchange =
          attempt(
              () ->
                  receiver.accept(
                      new RetractionRequests(shared.store().meta(), pipeline, view)
                          .exchange(answers)),
              "Retractions wait for the next checkpoint.");
    }
  }

  @Override
  public StoredData storedData() {
    return this;
  }

  @Override
  public Events events(List<TableHistory> tables) {
    return new HistoryEvents(new EventHistory(shared.store(), tables, userCode).withoutLookups());
  }

  @Override
  public RowKeys rowKeys(String view) {
    return new RowCleaner(shared.store(), pipeline, view).afterNotice()::next;
  }

  @Override
  public Duration eventLifetime() {
    return shared.store().eventTtl();
  }

  @Override
  public Future<?> runInBackground(Runnable work) {
    return shared.runInBackground(work);
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      heartbeatWrite.cancel(true);
      repairFetch.cancel(true);
      retractionExchange.cancel(true);
      shared.release();
    }
  }

  /**
   * Returns the heartbeat with the {@code currentAt} of a stored heartbeat that had read no
   * further, if that is later. A restarted task does not know at first how current it is. With this
   * rule a short stop makes no feature stale, while a long stop does until the backlog has been
   * read.
   */
  static Heartbeat inheritCurrentAt(List<Heartbeat> stored, Heartbeat beat) {
    long currentAt =
        stored.stream()
            .filter(
                old ->
                    old.table() == beat.table()
                        && old.topic().equals(beat.topic())
                        && old.partition() == beat.partition()
                        && old.offset() <= beat.offset())
            .mapToLong(Heartbeat::currentAt)
            .reduce(beat.currentAt(), Math::max);
    return new Heartbeat(
        beat.table(),
        beat.topic(),
        beat.partition(),
        beat.offset(),
        beat.clock(),
        beat.clockAt(),
        currentAt);
  }

  private void write(List<Heartbeat> heartbeats) {
    List<Heartbeat> stored =
        heartbeats.stream().anyMatch(beat -> beat.currentAt() == 0)
            ? catalog().heartbeats(pipeline)
            : List.of();
    for (Heartbeat beat : heartbeats) {
      catalog().recordHeartbeat(pipeline, inheritCurrentAt(stored, beat));
    }
  }

  /** Runs work in the background, and logs the consequence if it fails. */
  private Future<?> attempt(Runnable work, String consequence) {
    return shared.runInBackground(
        () -> {
          try {
            work.run();
          } catch (FootfallException | CancellationException e) {
            LOG.warn("{} {}", consequence, e.getMessage());
          } catch (RuntimeException | Error unexpected) {
            LOG.error(consequence, unexpected);
          }
        });
  }

  private StoredCatalog catalog() {
    return shared.store().catalog();
  }

  private Revisions revisions(String view) {
    return shared.store().revisions(pipeline, view);
  }
}
