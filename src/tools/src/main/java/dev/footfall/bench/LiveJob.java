package dev.footfall.bench;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.RawRecord;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.store.Store;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.traffic.Traffic;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.commons.lang3.stream.Streams;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A streaming job that writes to HBase, and is put under live traffic at one rate after another.
 */
final class LiveJob implements AutoCloseable {
  /** There are more users than in a replay, because every open session needs one. */
  static final int USERS = 1_000_000;

  static final double LIMIT_MILLIS = 1_000;

  /** Holds one minute's edge and two checkpoints, and leaves time to prepare the next edge. */
  static final Duration SHORT_TRIAL = Duration.ofSeconds(25);

  private static final int SECONDS_BETWEEN_CLICKS = 30;
  private static final Duration BEFORE_EDGE = Duration.ofSeconds(3);
  private static final Duration RAMP_STEP = Duration.ofSeconds(3);
  private static final Duration LONGEST_CATCH_UP = Duration.ofMinutes(15);
  private static final double RAMP_FACTOR = 1.25;

  /** Adds a job's operators to the environment. The settings name its tables. */
  interface Graph {
    void build(StreamExecutionEnvironment environment, Definitions definitions, Settings settings);
  }

  /** What happened at one rate. {@code sent} is the rate that the load actually reached. */
  record Trial(
      double rate,
      double sent,
      Samples delays,
      double decaySeconds,
      double longestCheckpointMillis,
      WrittenCells.Counts perEvent) {
    /** A job may put decay off, but must finish each minute's before the next is due. */
    boolean holds() {
      return delays.percentile(0.99) <= LIMIT_MILLIS
          && sent >= 0.97 * rate
          && decaySeconds <= MinuteEdges.MINUTE.toSeconds();
    }
  }

  private final BenchCluster flink;
  private final Servers servers;
  private final Feed feed;
  private final JobID job;
  private final Store store;
  private final ProfileLookup profiles;
  private final Prober prober;

  /** How many events a second the job took in when it last had a backlog. */
  private double backlogRate = Benchmark.LOWEST_RATE;

  private Instant lastEdge = Instant.EPOCH;
  private int loads;

  /** Starts the job on a topic that holds {@code history} events of the last month. */
  LiveJob(BenchCluster flink, Servers servers, int history, Graph graph)
      throws InterruptedException {
    this(flink, servers, month(servers, history), graph);
  }

  /** Starts the job on a feed that {@link #month} has published. */
  LiveJob(BenchCluster flink, Servers servers, Feed feed, Graph graph) throws InterruptedException {
    this.flink = flink;
    this.servers = servers;
    this.feed = feed;
    Definitions definitions = feed.definitions();
    Settings settings = servers.freshTables(definitions);
    StreamExecutionEnvironment environment =
        flink.environment(BenchCluster.ROCKSDB, RunMode.STREAMING);
    graph.build(environment, definitions, WrittenCells.counting(settings));
    job = flink.start(environment);
    store = Store.open(settings);
    profiles = store.profiles(definitions.views().get(0).schema());
    prober = new Prober(settings, feed.topic(), profiles, () -> flink.requireRunning(job));
  }

  static Feed month(Servers servers, int events) {
    return servers.feed(Streams.of(traffic(0).history(events, Workload.MONTH, Instant.now())));
  }

  /** Waits until the job has read the month, and returns how many events it read a second. */
  double loadHistory() throws InterruptedException {
    catchUp(feed.events(), System.nanoTime());
    return backlogRate;
  }

  /**
   * Raises the rate every few seconds until the job falls behind, and returns the last rate before
   * that. Nothing decays meanwhile, so the result is only an upper bound for a trial.
   */
  double ramp() throws InterruptedException {
    double rate = Math.max(Benchmark.LOWEST_RATE, backlogRate / 3);
    // One slow step may be only a checkpoint's doing, so the step is repeated.
    int misses = 0;
    while (misses < 2) {
      if (keepsUp(rate)) {
        rate *= RAMP_FACTOR;
        misses = 0;
      } else {
        misses++;
      }
    }
    // The page views that a trial loads first cost as much as live events, as none share a write.
    backlogRate = Math.min(backlogRate, rate / RAMP_FACTOR);
    return rate / RAMP_FACTOR;
  }

  private boolean keepsUp(double rate) throws InterruptedException {
    try (LiveLoad load = load(rate)) {
      if (prober.measure(RAMP_STEP).median() < LIMIT_MILLIS / 4 && load.rate() > 0.9 * rate) {
        return true;
      }
    }
    settle();
    return false;
  }

  /** Runs live traffic with no decay prepared, as suits a warm-up or a job that has no state. */
  Samples delays(double rate, Duration length) throws InterruptedException {
    try (LiveLoad unused = load(rate)) {
      prober.measure(RAMP_STEP);
      return prober.measure(length);
    }
  }

  /**
   * Runs live traffic while values decay. It ends early once the freshness p99 is sure to exceed
   * {@code limitMillis}.
   */
  Trial trial(double rate, Duration length, double limitMillis) throws InterruptedException {
    MinuteEdges edges = prepareDecay(sessions(rate), length.minus(BEFORE_EDGE));
    long began = System.currentTimeMillis();
    WrittenCells.clear();
    CompletableFuture<Double> decay = edges.watch(profiles);
    try (LiveLoad load = load(rate)) {
      Samples delays = prober.measure(length, limitMillis);
      edges.stop();
      return new Trial(
          rate,
          load.rate(),
          delays,
          decay.join(),
          longestCheckpointSince(began),
          WrittenCells.perEvent((double) load.sent()));
    } finally {
      edges.stop();
    }
  }

  /** Throws if a sampled user's values or stored events are wrong, and counts the values. */
  int check() throws InterruptedException {
    settle();
    int values = feed.expected().checkLive(user -> FootfallVariants.storedValues(profiles, user));
    // A checkpoint flushes the events that the job still holds.
    flink.checkpointBytes(job);
    feed.expected().checkStored(store.events());
    return values;
  }

  /** Loads the page views that are to expire, and returns shortly before the first of them do. */
  private MinuteEdges prepareDecay(int users, Duration span) throws InterruptedException {
    for (double margin = 1; ; margin *= 2) {
      settle();
      double events = (double) users * (span.toMinutes() + 1);
      Instant ready = Instant.now().plusMillis((long) (1e3 * margin * (2 + events / backlogRate)));
      Instant first =
          Stream.of(ready.plus(BEFORE_EDGE), lastEdge)
              .max(Instant::compareTo)
              .orElseThrow()
              .truncatedTo(ChronoUnit.MINUTES)
              .plus(MinuteEdges.MINUTE);
      MinuteEdges edges = new MinuteEdges(first, span);
      lastEdge = edges.last();
      long began = System.nanoTime();
      Stream<RawRecord> views = edges.pageViews(users).peek(feed.expected()::add);
      catchUp(servers.publish(feed.definitions(), views), began);
      if (Instant.now().isBefore(first.minusSeconds(1))) {
        Duration wait = Duration.between(Instant.now(), first.minus(BEFORE_EDGE));
        Thread.sleep(Math.max(0, wait.toMillis()));
        return edges;
      }
    }
  }

  private void catchUp(long events, long began) throws InterruptedException {
    settle();
    backlogRate = events * 1e9 / (System.nanoTime() - began);
  }

  /** Waits until the job is prompt again. The probes are enough to reach every partition. */
  private void settle() throws InterruptedException {
    Instant deadline = Instant.now().plus(LONGEST_CATCH_UP);
    Samples delays;
    do {
      if (Instant.now().isAfter(deadline)) {
        throw new FootfallException(
            "A live job has not caught up. Run the benchmark on a quiet machine.");
      }
      delays = prober.measure(Duration.ofMillis(800));
    } while (delays.percentile(1) > LIMIT_MILLIS);
  }

  private LiveLoad load(double rate) {
    Iterator<RawRecord> events = traffic(++loads).live(Clock.systemUTC(), sessions(rate));
    return new LiveLoad(
        servers.publisher(feed.definitions()),
        Stream.generate(events::next).peek(feed.expected()::add).iterator(),
        rate);
  }

  private static int sessions(double rate) {
    return (int) (rate * SECONDS_BETWEEN_CLICKS);
  }

  private static Traffic traffic(int seed) {
    return new Traffic(seed, USERS, Traffic.Style.REDELIVERED);
  }

  private double longestCheckpointSince(long wall) {
    return flink.checkpoints(job).stream()
        .filter(each -> each.getTriggerTimestamp() >= wall)
        .mapToDouble(AbstractCheckpointStats::getEndToEndDuration)
        .max()
        .orElse(0);
  }

  @Override
  public void close() {
    try (store;
        prober) {
      flink.cancel(job);
    }
    servers.dropTables();
  }
}
