package dev.footfall.bench;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.job.FootfallJob;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.server.FootfallServer;
import dev.footfall.stats.StatsSettings;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.Heartbeat;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The job that writes to HBase while reads are timed. It runs until it is closed. */
final class WritingJob implements AutoCloseable {
  private static final double EVENTS_PER_SECOND = 1_000;
  private static final Duration LOAD_TIMEOUT = Duration.ofMinutes(10);

  private final BenchCluster flink;
  private final Servers servers;
  private final Feed feed;
  private final Settings settings;
  private final JobID job;

  /** Starts the job on fresh tables, and waits until it has stored the feed. */
  WritingJob(BenchCluster flink, Servers servers, Feed feed) throws InterruptedException {
    this.flink = flink;
    this.servers = servers;
    this.feed = feed;
    // The timeout is long so that a slow read is measured instead of failing.
    settings =
        servers
            .freshTables(feed.definitions())
            .with(Map.of(StoreSettings.READ_TIMEOUT.key(), "1m"));
    StreamExecutionEnvironment environment =
        flink.environment(BenchCluster.ROCKSDB, RunMode.STREAMING);
    FootfallJob.build(environment, feed.definitions(), settings, RunMode.STREAMING);
    job = flink.start(environment);
    try {
      awaitLoaded();
      servers.settleTables();
    } catch (InterruptedException | RuntimeException e) {
      flink.cancel(job);
      throw e;
    }
  }

  Settings settings() {
    return settings;
  }

  LiveLoad sendTraffic() {
    return new LiveLoad(
        servers.publisher(feed.definitions()), Clock.systemUTC(), EVENTS_PER_SECOND);
  }

  /** Turns off statistics, which a new server samples far more often than a settled one. */
  FootfallServer serve() throws Exception {
    return new FootfallServer(
        settings.with(Map.of(StatsSettings.INTERVAL.key(), "0s")),
        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
        null);
  }

  @Override
  public void close() {
    flink.cancel(job);
  }

  private void awaitLoaded() throws InterruptedException {
    long began = System.nanoTime();
    try (Store store = Store.open(settings)) {
      while (store.catalog().heartbeats(feed.definitions().pipeline()).stream()
              .mapToLong(Heartbeat::offset)
              .sum()
          < feed.events()) {
        if (System.nanoTime() - began > LOAD_TIMEOUT.toNanos()) {
          throw new FootfallException("The job has not stored the events in " + LOAD_TIMEOUT);
        }
        Thread.sleep(1_000);
      }
    }
  }
}
