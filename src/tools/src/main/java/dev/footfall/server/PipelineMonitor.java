package dev.footfall.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.cluster.JobHealth;
import dev.footfall.config.Settings;
import dev.footfall.job.FootfallJob;
import dev.footfall.pipeline.topic.TableTopics;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.Subscription;
import dev.footfall.store.RefreshingValue;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.StoredCatalog;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks HBase, Flink and Kafka about the pipelines, for {@code /v1/pipelines}. Each is asked in the
 * background, so the route answers within seconds even if a server hangs, and it never passes on an
 * answer that is more than a few seconds old.
 */
final class PipelineMonitor implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(3);
  private static final Duration REFRESH_AFTER = Duration.ofSeconds(1);
  private static final Duration MAX_AGE = Duration.ofSeconds(6);
  private static final String KAFKA_SERVERS = "kafka.bootstrap.servers";
  private static final Map<String, String> SHORT_TIMEOUTS =
      Map.of(
          "rest.retry.max-attempts", "0",
          "rest.connection-timeout", "2000",
          "kafka.request.timeout.ms", "5000",
          "kafka.default.api.timeout.ms", "5000");

  /** A stored pipeline, with the views that it writes. */
  private record Writer(PipelineReport.Stored pipeline, List<String> views) {
    boolean isVisibleTo(Grant grant) {
      return grant.views() == null || views.stream().anyMatch(grant::includes);
    }
  }

  private final Store store;
  private final Settings settings;
  private final Executor loaders;
  private final RefreshingValue<List<Writer>> stored;
  private final Map<String, RefreshingValue<Optional<JobHealth>>> jobs = new ConcurrentHashMap<>();
  private final Map<String, RefreshingValue<?>> topics = new ConcurrentHashMap<>();
  private @Nullable FlinkCluster flink;

  PipelineMonitor(Store store, Executor loaders) {
    this.store = store;
    this.loaders = loaders;
    settings = store.settings().with(SHORT_TIMEOUTS);
    stored = refreshing(this::readStored);
  }

  /** Reports the pipelines that write the grant's views. Throws if HBase does not answer. */
  JsonNode json(Grant grant) {
    List<PipelineReport.Stored> all =
        store.await(stored.get(), Deadline.in(PATIENCE)).stream()
            .filter(writer -> writer.isVisibleTo(grant))
            .map(Writer::pipeline)
            .toList();
    // Each server has its own deadline, so that none is blamed for the time that another took.
    Deadline deadline = Deadline.in(PATIENCE);
    List<Future<Optional<JobHealth>>> asked = all.stream().map(this::askFlink).toList();
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    ArrayNode pipelines = json.putArray("pipelines");
    for (int i = 0; i < all.size(); i++) {
      ObjectNode report = report(all.get(i), asked.get(i), deadline);
      pipelines.add(grant.isUnlimited() ? report : PipelineReport.withoutCause(report));
    }
    return json.put("now", Instant.now().toString());
  }

  @Override
  public synchronized void close() {
    if (flink != null) {
      flink.close();
    }
  }

  private ObjectNode report(
      PipelineReport.Stored pipeline, Future<Optional<JobHealth>> job, Deadline deadline) {
    PipelineReport report =
        new PipelineReport(pipeline, Instant.now().minus(settings.get(StoreSettings.STALE_AFTER)));
    try {
      return await(job, "Flink", deadline)
          .map(health -> report.ofJob(health, () -> kafkaProblem(pipeline.topic())))
          .orElseGet(report::stopped);
    } catch (FootfallException failure) {
      return report.withoutFlink(String.valueOf(failure.getMessage()));
    }
  }

  private List<Writer> readStored() {
    StoredCatalog catalog = store.catalog();
    return catalog.pipelines().stream()
        .map(
            each ->
                new Writer(
                    new PipelineReport.Stored(
                        each.name(),
                        String.join(", ", each.manifest().topics()),
                        catalog.currentAt(each.name())),
                    List.copyOf(catalog.revisions(each.name()).keySet())))
        .toList();
  }

  private Future<Optional<JobHealth>> askFlink(PipelineReport.Stored pipeline) {
    return jobs.computeIfAbsent(
            FootfallJob.name(pipeline.name()),
            job -> refreshing(() -> flink().find(job).map(ClusterJob::health)))
        .get();
  }

  private Optional<String> kafkaProblem(String topic) {
    String servers = settings.asMap().get(KAFKA_SERVERS);
    try {
      if (servers != null) {
        await(
            topics.computeIfAbsent(topic, unused -> refreshing(() -> endOffsets(topic))).get(),
            "Kafka at " + servers,
            Deadline.in(PATIENCE));
      }
      return Optional.empty();
    } catch (FootfallException failure) {
      return Optional.ofNullable(failure.getMessage());
    }
  }

  private Map<Integer, Long> endOffsets(String topic) {
    try (Topics kafka = new Topics(settings)) {
      return TableTopics.of(kafka, new Subscription(topic.split(", ", 2)[0]), "", List.of())
          .latestOffsets();
    }
  }

  /** Connects on first use, because a server that only serves reads needs no Flink settings. */
  private synchronized FlinkCluster flink() {
    try {
      flink = flink == null ? new FlinkCluster(settings) : flink;
      return flink;
    } catch (Exception e) {
      throw new FootfallException("Cannot ask Flink. " + e.getMessage(), e);
    }
  }

  private <T> RefreshingValue<T> refreshing(Supplier<T> source) {
    return new RefreshingValue<>(source, REFRESH_AFTER, MAX_AGE, loaders);
  }

  private static <T> T await(Future<T> answer, String server, Deadline deadline) {
    try {
      return answer.get(deadline.left().toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      throw new FootfallException(server + " does not answer.", e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof FootfallException ours
          ? ours
          : new FootfallException(server + " failed: " + e.getCause(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new FootfallException("Interrupted while waiting for " + server + ".", e);
    }
  }
}
