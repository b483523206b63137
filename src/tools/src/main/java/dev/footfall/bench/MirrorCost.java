package dev.footfall.bench;

import com.sun.management.OperatingSystemMXBean;
import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.RawRecord;
import dev.footfall.pipeline.topic.Publisher;
import dev.footfall.store.Store;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.traffic.Traffic;
import java.lang.management.ManagementFactory;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.DoubleSummaryStatistics;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/**
 * One of two streaming jobs that differ only in the mirror, and take turns at the same traffic.
 * Both stay up, so no turn pays for a start, and turns are short enough to share the machine's
 * moods. Few events share a write, as under live traffic: a replay would send the mirror few rows.
 */
final class MirrorCost implements AutoCloseable {
  private static final int OPEN_SESSIONS = 120_000;
  private static final int LIVE_EVENTS_PER_SECOND = 2_000;
  private static final int BURST_PER_LIVE_TURN = 6;
  private static final long POLL_MILLIS = 10;
  private static final Duration TURN_TIMEOUT = Duration.ofMinutes(5);
  private static final OperatingSystemMXBean MACHINE =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  private final Servers servers;
  private final Feed feed;
  private final WritingJob job;
  private final Store store;
  private final ProfileLookup profiles;
  private final Publisher publisher;
  private final Iterator<RawRecord> traffic;
  private final DoubleSummaryStatistics gateOpen = new DoubleSummaryStatistics();
  private @Nullable WatchedMirror mirror;

  private MirrorCost(BenchCluster flink, Servers servers) throws InterruptedException {
    this.servers = servers;
    feed = servers.feed(Stream.empty());
    job = new WritingJob(flink, servers, feed);
    store = Store.open(job.settings());
    profiles = store.profiles(store.catalog().defaultView());
    publisher = servers.publisher(feed.definitions());
    Iterator<RawRecord> events =
        new Traffic(1, LiveJob.USERS, Traffic.Style.REDELIVERED)
            .live(Clock.systemUTC(), OPEN_SESSIONS);
    traffic = Stream.generate(events::next).peek(feed.expected()::add).iterator();
  }

  static void run(
      BenchCluster flink,
      Settings given,
      BenchRedis redis,
      MirrorBenchmark.Sizes sizes,
      BenchReport report)
      throws Exception {
    Settings settings = WrittenCells.counting(given.with(FootfallVariants.NO_DELAY));
    try (BenchCluster second = new BenchCluster(given);
        Jedis jedis = redis.connect();
        Servers plainServers = new Servers(settings);
        MirrorCost plain = new MirrorCost(second, plainServers);
        Servers mirroredServers = new Servers(redis.mirroring(settings));
        MirrorCost mirrored = new MirrorCost(flink, mirroredServers)) {
      WatchedMirror mirror = new WatchedMirror(jedis, mirrored.store);
      mirrored.mirror = mirror;
      compareRates(plain, mirrored, sizes, report);
      int events = sizes.burst() / BURST_PER_LIVE_TURN;
      Pairs cpu =
          Pairs.take(
              sizes.bursts().dividedBy(2),
              () -> mirrored.liveCpu(events),
              () -> plain.liveCpu(events));
      report.ratio("mirrored_cpu_vs_unmirrored", cpu.ratio());
      report.figure("mirrored_cpu_vs_unmirrored_error", cpu.error());
      report.checked(plain.feed.expected().checkLive(plain::stored));
      report.checked(mirrored.feed.expected().checkLive(mirrored::stored));
      report.checked(mirrored.feed.expected().checkLive(mirror::values));
      mirror.requireKeptUp();
    }
  }

  private static void compareRates(
      MirrorCost plain, MirrorCost mirrored, MirrorBenchmark.Sizes sizes, BenchReport report)
      throws InterruptedException {
    Pairs.Turn without = () -> plain.burst(sizes.burst());
    Pairs.Turn with = () -> mirrored.burst(sizes.burst());
    // The first turns only warm up.
    Pairs.take(sizes.bursts().dividedBy(8), without, with);
    WrittenCells.clear();
    Pairs times = Pairs.take(sizes.bursts(), without, with);
    long events = (long) sizes.burst() * times.firsts().size();
    report.rate("unmirrored", events, Pairs.total(times.firsts()));
    report.rate("mirrored", events, Pairs.total(times.seconds()));
    report.figure("mirrored_vs_unmirrored_error", times.error());
    report.figure(
        "mirrored_profile_rows_per_event", WrittenCells.perEvent(2.0 * events).profileRows());
    report.figure("mirrored_share_of_time_current", mirrored.gateOpen.getAverage());
  }

  /** Publishes the events at once, and returns the seconds until they are all written. */
  private double burst(int events) throws InterruptedException {
    List<RawRecord> records = Stream.generate(traffic::next).limit(events).toList();
    long began = System.nanoTime();
    records.forEach(this::send);
    drain();
    return (System.nanoTime() - began) / 1e9;
  }

  /** Publishes the events at a steady rate, and returns the whole machine's CPU time for each. */
  private double liveCpu(int events) throws InterruptedException {
    LiveLoad load =
        new LiveLoad(servers.publisher(feed.definitions()), traffic, LIVE_EVENTS_PER_SECOND);
    long began = System.nanoTime();
    // Each call gives the load since the one before.
    double unused = MACHINE.getCpuLoad();
    try (load) {
      Thread.sleep(1_000L * events / LIVE_EVENTS_PER_SECOND);
    }
    drain();
    return MACHINE.getCpuLoad() * (System.nanoTime() - began) / load.sent();
  }

  /** Sends an event through every partition, and waits until HBase and any mirror show them all. */
  private void drain() throws InterruptedException {
    Instant now = Instant.ofEpochMilli(System.currentTimeMillis());
    List<String> users =
        IntStream.range(0, Workload.CLOCK_SETTERS).mapToObj(i -> "last" + i).toList();
    users.forEach(user -> send(Workload.view(user, now.toEpochMilli(), "1")));
    publisher.flush();
    await(users, now, this::stored);
    if (mirror != null) {
      await(users, now, mirror::values);
    }
  }

  private void await(
      List<String> users, Instant time, Function<String, @Nullable Object @Nullable []> read)
      throws InterruptedException {
    for (String user : users) {
      while (!wasSeenAt(read.apply(user), time)) {
        if (Instant.now().isAfter(time.plus(TURN_TIMEOUT))) {
          throw new FootfallException("A job has not written its events in " + TURN_TIMEOUT);
        }
        if (mirror != null) {
          gateOpen.accept(mirror.isOpen() ? 1 : 0);
        }
        Thread.sleep(POLL_MILLIS);
      }
    }
  }

  private static boolean wasSeenAt(@Nullable Object @Nullable [] values, Instant time) {
    return values != null && time.equals(values[values.length - 1]);
  }

  private @Nullable Object @Nullable [] stored(String user) {
    return FootfallVariants.storedValues(profiles, user);
  }

  private void send(RawRecord record) {
    publisher.send(Workload.user(record), record);
  }

  @Override
  public void close() {
    try (job;
        store) {
      publisher.close();
    }
  }
}
