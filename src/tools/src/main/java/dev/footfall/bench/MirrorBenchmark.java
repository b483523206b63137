package dev.footfall.bench;

import dev.footfall.config.Settings;
import dev.footfall.local.LocalStack;
import dev.footfall.schema.ViewSchema;
import dev.footfall.server.FootfallServer;
import dev.footfall.store.Store;
import dev.footfall.store.meta.MirroredView;
import java.io.IOException;
import java.time.Duration;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.TableName;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/** Measures the Redis mirror: first its reads while the job writes, then its cost to the job. */
record MirrorBenchmark(
    BenchCluster flink,
    Settings settings,
    MirrorPrograms programs,
    Sizes sizes,
    BenchReport report) {
  /**
   * The sizes of a run.
   *
   * @param batch how many profiles the larger read has
   * @param reads how long each comparison of reads lasts
   * @param burst how many events a job gets at once
   * @param bursts for how long the jobs take turns at bursts
   */
  record Sizes(int profiles, int batch, Duration reads, int burst, Duration bursts) {
    static Sizes of(Scale scale) {
      Duration live = scale.live();
      return new Sizes(
          scale.profiles(), ReadBenchmark.BATCH, live.dividedBy(2), 40_000, live.multipliedBy(4));
    }
  }

  void run() throws Exception {
    if (!LocalStack.findsRedis(programs.searchPath())) {
      report.leftOut("The mirror was left out. " + LocalStack.NO_REDIS);
      return;
    }
    if (programs.feast() == null) {
      report.leftOut(
          "Feast's server was left out. To compare with it, name a Python that has Feast with --feast.");
    }
    report.progress("Reads from the mirror. Loading the profiles:");
    try (BenchRedis redis = new BenchRedis(programs.searchPath());
        Servers servers = new Servers(redis.mirroring(settings));
        WritingJob job = new WritingJob(flink, servers, servers.feed(Stream.empty()))) {
      reads(redis, job);
    }
    report.progress("A job with the mirror and one without, in turns:");
    try (BenchRedis redis = new BenchRedis(programs.searchPath())) {
      MirrorCost.run(flink, settings, redis, sizes, report);
    }
  }

  private void reads(BenchRedis redis, WritingJob job) throws Exception {
    try (Store store = Store.open(job.settings());
        Jedis jedis = redis.connect()) {
      ViewSchema view = store.catalog().defaultView();
      SampleProfiles profiles = new SampleProfiles(store, view, sizes.profiles());
      try (FeastServer feast = startFeast(redis, view, profiles)) {
        WatchedMirror mirror = load(store, profiles, jedis);
        report.progress("  the job has copied %,d profiles to Redis".formatted(profiles.count()));
        String feastUrl = feast == null ? null : feast.awaitUrl();
        MirrorLatency reads = new MirrorLatency(view, profiles, sizes, report);
        try (LiveLoad unused = job.sendTraffic()) {
          reads.compareClients(job.settings(), jedis, mirror);
          try (FootfallServer server = job.serve()) {
            reads.compareServers(server.url(), feastUrl);
          }
        }
        mirror.requireKeptUp();
      }
    }
  }

  private @Nullable FeastServer startFeast(
      BenchRedis redis, ViewSchema view, SampleProfiles profiles) throws IOException {
    MirrorPrograms.Feast feast = programs.feast();
    return feast == null ? null : new FeastServer(feast, redis, view, profiles);
  }

  /** The profiles are loaded behind the job's back, so it is made to copy the view afresh. */
  private static WatchedMirror load(Store store, SampleProfiles profiles, Jedis jedis)
      throws IOException, InterruptedException {
    // The epoch can be raised only once the job has recorded the mirror.
    var unused = new WatchedMirror(jedis, store);
    TableName table = store.names().view(WatchedMirror.VIEW);
    profiles.loadInto(table);
    store.catalog().mirrors().update(WatchedMirror.VIEW, MirroredView::invalidated);
    BlockBenchmark.fillCache(store.connection().getTable(table));
    return new WatchedMirror(jedis, store);
  }
}
