package dev.footfall.doctor;

import dev.footfall.FootfallException;
import dev.footfall.admin.TableHealth;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.Failures;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.job.FootfallJob;
import dev.footfall.mirror.admin.MirrorState;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.AdHocDefinitions;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.store.mirror.MirrorSettings;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.rest.handler.legacy.messages.ClusterOverviewWithVersion;

/**
 * Runs the checks of {@code footfall doctor}: first the servers, then each pipeline, then the
 * tables. A check is skipped if a server that it needs has failed its own check.
 */
public final class Doctor {
  private static final Map<String, String> SHORT_TIMEOUTS =
      Map.of(
          "kafka.request.timeout.ms",
          "5000",
          "rest.retry.max-attempts",
          "0",
          "rest.connection-timeout",
          "5000");

  private final Settings settings;
  private final Report report;

  private interface Check {
    void run() throws Exception;
  }

  public Doctor(Settings settings, Report report) {
    this.settings = new Settings(SHORT_TIMEOUTS).with(settings.asMap());
    this.report = report;
  }

  /**
   * Runs all checks. To find regions that are hot at the moment, it counts each region's requests
   * for {@code sampleTime}, in addition to reading the region's total.
   */
  public void run(Duration sampleTime) {
    KafkaChecks kafka = new KafkaChecks(settings, report);
    boolean hasKafka = passes("Kafka", kafka::brokers);
    boolean hasHbase =
        passes("ZooKeeper", () -> ZooKeeperCheck.run(settings, report))
            && passes("HBase", this::hbase);
    boolean hasFlink = passes("Flink", this::flink);
    if (MirrorSettings.isEnabled(settings)) {
      passes("Redis", new RedisChecks(settings, report)::run);
    }
    if (!hasHbase) {
      report.heading("The pipelines and tables cannot be checked without HBase.");
      return;
    }
    try (Store store = Store.open(settings)) {
      if (!store.catalog().installed()) {
        report.heading(
            "No pipeline has run in the namespace '"
                + settings.get(StoreSettings.NAMESPACE)
                + "' yet.");
        return;
      }
      for (StoredPipeline pipeline : store.catalog().pipelines()) {
        passes(
            "Pipeline " + pipeline.name(),
            () -> {
              if (hasFlink) {
                job(store, pipeline);
              }
              if (hasKafka && pipeline.guest() == null) {
                for (EventTable table :
                    new AdHocDefinitions(pipeline.definitions())
                        .tables(Thread.currentThread().getContextClassLoader())) {
                  History history = store.catalog().historyOf(pipeline, table);
                  kafka.table(table, history, store.catalog().heartbeats(history.key()));
                }
              }
            });
      }
      if (!store.erasures().read().underWay().isEmpty()) {
        report.warning(
            "An erasure is under way, or was interrupted. If so, run `footfall erase` for those users again.");
      }
      if (!store.catalog().mirrors().all().isEmpty()) {
        passes("Mirrored views", () -> MirrorState.all(store).forEach(this::mirror));
      }
      passes("Tables", () -> new TableChecks(new TableHealth(store), report).run(sampleTime));
      advisePacking();
    }
  }

  private void mirror(MirrorState state) {
    switch (state.kind()) {
      case SERVING, COPYING -> report.ok(state.describe());
      case FALLING_BACK, UNKNOWN -> report.warning(state.describe());
      case OFF ->
          report.advice(
              "%s `footfall mirror --drop %s` frees its memory."
                  .formatted(state.describe(), state.view()));
    }
  }

  private void advisePacking() {
    if (!settings.get(StoreSettings.PACK_EVENTS)) {
      report.advice(
          StoreSettings.PACK_EVENTS.key()
              + " is off in these settings. With it, a job stores an event as one cell, which is much"
              + " less work for HBase. Only Footfall can then read the fields of new events: the"
              + " HBase shell, Flink's HBase connector and your own HBase clients cannot. Profiles"
              + " do not change.");
    }
  }

  private boolean passes(String subject, Check check) {
    report.heading(subject);
    try {
      check.run();
      return true;
    } catch (Exception failure) {
      report.failure(Failures.cause(failure));
      return false;
    }
  }

  private void hbase() {
    try (Store store = Store.open(settings)) {
      TableHealth health = new TableHealth(store);
      TableHealth.Cluster cluster = health.cluster();
      if (cluster.servers() == 0) {
        throw new FootfallException("No region server is alive. Start them, and read their logs.");
      }
      report.ok("HBase %s; region servers: %d".formatted(cluster.version(), cluster.servers()));
      if (!cluster.dead().isEmpty()) {
        report.warning(
            "Region servers have died on "
                + String.join(", ", cluster.dead())
                + ". Read their logs.");
      }
      if (cluster.regionsInTransition() > 0) {
        report.warning(
            cluster.regionsInTransition()
                + " regions are in transition. If that lasts, see the master's web UI.");
      }
      if (health.avoidsSnappy()) {
        report.advice(
            "New tables get GZ compression, because SNAPPY may need a native library on this HBase."
                + " SNAPPY takes less CPU. If the master and every region server have it, set "
                + StoreSettings.COMPRESSION.key()
                + " to snappy.");
      }
    }
  }

  private void flink() throws Exception {
    try (FlinkCluster flink = new FlinkCluster(settings)) {
      ClusterOverviewWithVersion overview = flink.overview();
      if (overview.getNumTaskManagersConnected() == 0) {
        report.failure("Flink at " + flink.url() + " has no TaskManager. Start one.");
      } else {
        report.ok(
            "Flink %s at %s; %d of %d slots are free"
                .formatted(
                    overview.getVersion(),
                    flink.url(),
                    overview.getNumSlotsAvailable(),
                    overview.getNumSlotsTotal()));
      }
      if (!overview.getVersion().startsWith("1.20.")) {
        report.warning("Footfall is built for Flink 1.20.");
      }
    }
  }

  private void job(Store store, StoredPipeline pipeline) throws Exception {
    try (FlinkCluster flink = new FlinkCluster(settings)) {
      Optional<ClusterJob> job = flink.find(FootfallJob.name(pipeline.name()));
      long behind = System.currentTimeMillis() - store.catalog().currentAt(pipeline.name());
      if (job.isEmpty()) {
        report.warning(
            "Its job does not run, so its features are stale. Start it with "
                + (pipeline.guest() == null ? "`footfall run`." : "sys.publish."));
      } else if (job.get().status() != JobStatus.RUNNING) {
        report.failure(
            "Its job is %s: %s"
                .formatted(
                    job.get().status(),
                    job.get().lastFailure().orElse("it may be waiting for slots.")));
      } else if (behind > settings.get(StoreSettings.STALE_AFTER).toMillis()) {
        report.warning(
            "Its job runs, but has not caught up, or its checkpoints fail. See `footfall status`.");
      } else {
        report.ok("Its job runs and is current");
      }
    }
  }
}
