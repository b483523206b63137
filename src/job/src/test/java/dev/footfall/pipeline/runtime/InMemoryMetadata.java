package dev.footfall.pipeline.runtime;

import dev.footfall.client.Events;
import dev.footfall.erasure.RetractionRequests;
import dev.footfall.event.Event;
import dev.footfall.history.PastEvent;
import dev.footfall.history.TableHistory;
import dev.footfall.schema.Manifest;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.ScanPage;
import dev.footfall.store.meta.Erasure;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.ReaderEpochs;
import dev.footfall.store.meta.TableKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Stands in for HBase in operator tests. All tasks of a test share one instance, which outlives
 * their restarts. Only fills run in the background; everything else takes effect at once.
 */
public final class InMemoryMetadata implements JobMetadata, StoredData {
  /** The heartbeats that tasks have published, oldest first. */
  public final List<Heartbeat> heartbeats = new ArrayList<>();

  /** The revisions that tasks have reported, oldest first. */
  public final List<Long> reportedRevisions = new ArrayList<>();

  /** The keys for which a repair is waiting to be fetched. */
  public final List<String> repairRequests = new ArrayList<>();

  /** The requests for retractions that have no answer yet, by id. */
  public final Map<String, RetractionRequests.Request> retractions = new HashMap<>();

  public final Map<String, List<String>> retractionAnswers = new HashMap<>();

  /** The history of each table, by its id. */
  public final Map<Integer, History> histories = new HashMap<>(Map.of(0, SamplePipeline.HISTORY));

  private final NavigableMap<byte[], PastEvent> eventTable =
      new ConcurrentSkipListMap<>(Arrays::compareUnsigned);
  private final Map<List<Object>, ReaderEpochs> epochs = new HashMap<>();
  private final ErasureWatch watch = new ErasureWatch();

  public InMemoryMetadata() {
    publish(Erasures.NONE);
  }

  public Factory factory() {
    return task -> this;
  }

  public void store(PastEvent event) {
    eventTable.put(event.stored().key(), event);
  }

  /** Starts an erasure of everything that the user did before the instant. */
  public void erase(String user, long instant) {
    Erasures before = watch.latest();
    Erasure entry = new Erasure(Set.of(Erasures.hash(user)), instant, Set.of(), Set.of());
    publish(before.with(List.of(entry), before.sequence() + 1, 0, Set.of(user)));
  }

  /** Acts as if the poller had stopped with this failure a long time ago. */
  public void failPoller(RuntimeException cause) {
    watch.update(watch.latest(), 0);
    watch.fail(cause);
  }

  private void publish(Erasures erasures) {
    watch.update(erasures, System.currentTimeMillis() + Duration.ofDays(1).toMillis());
  }

  @Override
  public ErasureWatch watchErasures() {
    return watch;
  }

  @Override
  public History history(int table) {
    return histories.get(table);
  }

  @Override
  public Optional<Manifest> installedManifest() {
    return Optional.empty();
  }

  @Override
  public ReaderEpochs readerEpochs(TableKey table, int partition) {
    return epochs.getOrDefault(List.of(table, partition), ReaderEpochs.NONE);
  }

  @Override
  public void recordReaderEpochs(TableKey table, int partition, ReaderEpochs recorded) {
    epochs.put(List.of(table, partition), recorded);
  }

  @Override
  public void publishHeartbeats(List<Heartbeat> published) {
    heartbeats.addAll(published);
  }

  @Override
  public Map<String, Long> wantedRevisions() {
    return Map.of();
  }

  @Override
  public void recordRevision(String view, KeyGroups groups, long revision) {
    reportedRevisions.add(revision);
  }

  @Override
  public void recordFinalClock(long instant) {}

  @Override
  public void recordGaps(String view, Map<String, Long> completeFrom) {}

  @Override
  public void resetCoverage(String view, List<String> measures, long fillId) {}

  @Override
  public void recordCoverage(
      String view, String measure, long fillId, long spanned, long intact, boolean replacing) {}

  @Override
  public void fetchRepairs(String view, KeyGroups groups, Consumer<List<String>> receiver) {
    receiver.accept(repairRequests.stream().filter(groups::holds).toList());
    repairRequests.removeIf(groups::holds);
  }

  @Override
  public void exchangeRetractions(
      String view,
      Map<String, List<String>> answers,
      Consumer<Map<String, RetractionRequests.Request>> receiver) {
    retractionAnswers.putAll(answers);
    retractions.keySet().removeAll(answers.keySet());
    receiver.accept(Map.copyOf(retractions));
  }

  @Override
  public StoredData storedData() {
    return this;
  }

  @Override
  public Events events(List<TableHistory> tables) {
    List<String> names = tables.stream().map(source -> source.table().name()).toList();
    Erasures erased = watch.latest();
    return new Events() {
      @Override
      public Stream<PastEvent> scan(List<HistoryExtent> extents, KeyRange range) {
        Map<byte[], PastEvent> rows =
            range.stop().length == 0
                ? eventTable.tailMap(range.start())
                : eventTable.subMap(range.start(), range.stop());
        List<PastEvent> found =
            rows.values().stream()
                .filter(event -> names.contains(event.table()))
                .filter(
                    event ->
                        extents
                            .get(names.indexOf(event.table()))
                            .contains(event.stream(), event.position()))
                .filter(event -> !event.stored().isErased(erased))
                .toList();
        return found.stream().map(event -> withSuccessor(event, found));
      }

      @Override
      public Stream<PastEvent> ofUser(HistoryExtent extent, String user, long from, long to) {
        return scan(List.of(extent), KeyRange.ALL)
            .filter(event -> event.stored().event().user().equals(user))
            .filter(event -> from <= event.time() && event.time() < to);
      }
    };
  }

  private static PastEvent withSuccessor(PastEvent event, List<PastEvent> all) {
    Event own = event.stored().event();
    long until =
        own.version() == null
            ? Long.MAX_VALUE
            : all.stream()
                .filter(other -> other.table().equals(event.table()))
                .map(other -> other.stored().event())
                .filter(
                    other ->
                        other.user().equals(own.user())
                            && Arrays.compareUnsigned(other.order(), own.order()) > 0)
                .mapToLong(Event::time)
                .min()
                .orElse(Long.MAX_VALUE);
    return new PastEvent(
        event.table(),
        event.stored(),
        event.stream(),
        event.row(),
        event.lacking(),
        event.rejection(),
        until);
  }

  @Override
  public RowKeys rowKeys(String view) {
    return (range, limit) -> new ScanPage<>(List.of(), 0, null);
  }

  @Override
  public Duration eventLifetime() {
    return Duration.ofDays(365);
  }

  @Override
  public Future<?> runInBackground(Runnable work) {
    FutureTask<?> task = new FutureTask<>(work, true);
    new Thread(task, "test-fill").start();
    return task;
  }

  @Override
  public void close() {}
}
