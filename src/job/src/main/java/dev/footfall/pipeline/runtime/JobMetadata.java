package dev.footfall.pipeline.runtime;

import dev.footfall.erasure.RetractionRequests;
import dev.footfall.schema.Manifest;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.ReaderEpochs;
import dev.footfall.store.meta.TableKey;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.RuntimeContext;

/**
 * Everything that the intake, user and window operators read from HBase or record there, apart from
 * the rows that the sinks write. {@link HBaseMetadata} implements it, and tests use an in-memory
 * version to run the operators without servers.
 *
 * <p>Each operator instance opens its own {@code JobMetadata} and closes it. Unless a method says
 * otherwise, it applies to the job's own pipeline, blocks until HBase answers, and throws {@code
 * FootfallException} on failure. Opening contacts no server, so a job that has no tables stays away
 * from HBase as long as its operators call nothing else.
 */
public interface JobMetadata extends AutoCloseable {
  /** Opens the metadata in a task. Flink serializes the factory with the operator. */
  interface Factory extends Serializable {
    JobMetadata open(RuntimeContext task);
  }

  /** Returns a copy of the erasures that is kept up to date in the background. Does not block. */
  ErasureWatch watchErasures();

  /** Returns the record of which stored events belong to the table with this id. */
  History history(int table);

  /** Returns the manifest of the definitions that were last installed, if there are any. */
  Optional<Manifest> installedManifest();

  /** Returns the reader epochs of a partition. A guest asks for those of its host's table. */
  ReaderEpochs readerEpochs(TableKey table, int partition);

  void recordReaderEpochs(TableKey table, int partition, ReaderEpochs epochs);

  /**
   * Stores heartbeats in the background. The call does nothing if this instance's previous
   * heartbeats are still being written, and a failure is only logged, because the next checkpoint
   * brings newer heartbeats.
   */
  void publishHeartbeats(List<Heartbeat> heartbeats);

  /** Returns the revision that each view's rows should have, by view name. */
  Map<String, Long> wantedRevisions();

  /** Tells readers that HBase has all of a view's rows in these key groups at this revision. */
  void recordRevision(String view, KeyGroups groups, long revision);

  /** Records the as-of time at which a bounded run has ended. */
  void recordFinalClock(long instant);

  /**
   * Tells readers when each measure's window stops overlapping the gaps in the history.
   *
   * @param completeFrom the first such as-of time, by the measure's fingerprint
   */
  void recordGaps(String view, Map<String, Long> completeFrom);

  /** Discards the coverage that earlier fills recorded for these measures' fingerprints. */
  void resetCoverage(String view, List<String> measures, long fillId);

  /**
   * Tells readers how much of a measure's window the stored events cover, as far as one split of a
   * fill has seen. {@code Revisions.recordCoverage} explains the parameters.
   */
  void recordCoverage(
      String view, String measure, long fillId, long spanned, long intact, boolean replacing);

  /**
   * Removes the repair requests for a view's keys in these key groups, and passes the keys to the
   * receiver. This runs in the background, so the receiver must be thread-safe. The call does
   * nothing if this instance's previous fetch is still running, and a failure is only logged.
   */
  void fetchRepairs(String view, KeyGroups groups, Consumer<List<String>> receiver);

  /**
   * Stores a task's answers to requests for retractions, and passes the view's waiting requests to
   * the receiver. It runs in the background, as {@link #fetchRepairs} does.
   */
  void exchangeRetractions(
      String view,
      Map<String, List<String>> answers,
      Consumer<Map<String, RetractionRequests.Request>> receiver);

  /** Returns the reader of stored events and row keys. Does not block. */
  StoredData storedData();

  /** Starts work that may block for a long time. The caller must cancel it before closing. */
  Future<?> runInBackground(Runnable work);

  @Override
  void close();
}
