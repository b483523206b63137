package dev.footfall.bench;

import dev.footfall.bench.baseline.HandWrittenJob;
import dev.footfall.bench.baseline.HandWrittenJob.Mode;
import dev.footfall.bench.baseline.KafkaStreamsJob;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** Compares the variants that replay a topic and have no sink. They take turns in each round. */
final class ComputeBenchmark {
  private static final int WARM_UP_EVENTS = 300_000;
  private static final int SQL_WARM_UP_EVENTS = 20_000;
  private static final int FEW_GROUPS = 100;
  private static final int MANY_GROUPS = 100_000;

  /** How many records the job with many keys has yet to read before its sessions begin. */
  private static final AtomicLong BEFORE_SESSIONS = new AtomicLong();

  private static volatile long sessionsBeganAt;
  private static volatile long rowsBeforeSessions;

  /** Runs a job over a feed, checks its values, and returns the seconds that it took. */
  private interface Job {
    double run(Feed feed) throws Exception;
  }

  /** A variant. It is warmed up with the first {@code warmUp} events, unless that is 0. */
  private record Variant(String name, Feed feed, int warmUp, Job job) {}

  private final BenchCluster flink;
  private final Servers servers;
  private final Scale scale;
  private final BenchReport report;
  private final FootfallVariants footfall;
  private final Map<Integer, Feed> feeds = new HashMap<>();
  private final Map<String, List<Double>> rowRates = new HashMap<>();

  ComputeBenchmark(BenchCluster flink, Servers servers, Scale scale, BenchReport report) {
    this.flink = flink;
    this.servers = servers;
    this.scale = scale;
    this.report = report;
    footfall = new FootfallVariants(flink, servers, report);
  }

  void run(Set<Part> parts) throws Exception {
    report.progress("With no sink. Publishing the workloads, and warming up.");
    List<Variant> variants = new ArrayList<>();
    for (Part part : parts) {
      variants.addAll(variants(part));
    }
    for (Variant variant : variants) {
      if (variant.warmUp() > 0) {
        variant.job().run(feed(variant.warmUp()));
      }
    }
    for (int round = 1; round <= scale.rounds(); round++) {
      report.progress("Round " + round + " of " + scale.rounds() + ":");
      for (Variant variant : variants) {
        measure(variant);
      }
    }
    if (parts.contains(Part.MANY_KEYS)) {
      report.progress("Many keys:");
      manyKeys();
    }
  }

  private List<Variant> variants(Part part) throws Exception {
    Feed usual = feed(scale.events());
    Job compute = feed -> footfall.compute(feed, BenchCluster.PARALLELISM);
    StockSql stock = new StockSql(flink, servers, report);
    return switch (part) {
      case COMPUTE -> List.of(new Variant("compute", usual, scale.events() / 2, compute));
      case BY_HAND ->
          List.of(
              new Variant(
                  "by_hand", usual, WARM_UP_EVENTS, feed -> byHand(feed, Mode.WRITE_THROUGH)),
              new Variant(
                  "by_hand_buffered",
                  usual,
                  scale.events() / 2,
                  feed -> byHand(feed, Mode.BUFFERED)));
      case KAFKA_STREAMS ->
          List.of(new Variant("kafka_streams", usual, WARM_UP_EVENTS, this::kafkaStreams));
      case IDS ->
          List.of(
              new Variant("no_ids", usual, WARM_UP_EVENTS, feed -> compute.run(feed.withoutIds())));
      case SLOTS -> List.of(new Variant("one_slot", usual, 0, feed -> footfall.compute(feed, 1)));
      case UNION ->
          List.of(
              new Variant(
                  "union", servers.unionFeed(Workload.firstEvents(scale.events())), 0, compute));
      case AVRO -> {
        // The JSON feed that other variants warm up with would leave the Avro reader cold.
        Feed avro = servers.avroFeed(Workload.firstEvents(scale.events()));
        compute.run(servers.avroFeed(Workload.firstEvents(WARM_UP_EVENTS)));
        yield List.of(new Variant("avro", avro, 0, compute));
      }
      case SQL ->
          List.of(
              new Variant(
                  "heap_sql",
                  feed(scale.heapEvents()),
                  SQL_WARM_UP_EVENTS,
                  feed -> stock.compute(feed, BenchCluster.HEAP)),
              new Variant(
                  "sql",
                  feed(scale.stockEvents()),
                  0,
                  feed -> stock.compute(feed, BenchCluster.ROCKSDB)));
      case HOT_KEY ->
          List.of(
              new Variant(
                  "hot_key", servers.feed(Workload.withHotKey(scale.events() / 4)), 0, compute));
      case JOINED, JOINED_SQL, CHANGES -> keyedVariants(part, compute, stock);
      default -> nestedVariants(part, usual, compute, stock);
    };
  }

  /** These warm up here, because they cannot read the usual feed. */
  private List<Variant> keyedVariants(Part part, Job compute, StockSql stock) throws Exception {
    if (part == Part.CHANGES) {
      compute.run(servers.changeFeed(Math.min(scale.events(), WARM_UP_EVENTS)));
      return List.of(new Variant("changes", servers.changeFeed(scale.events()), 0, compute));
    }
    Catalogue small = servers.catalogue(Catalogue.BROWSED, Duration.ofHours(6));
    if (part == Part.JOINED) {
      // The prices stop changing before the events end, which leaves the clock to the events.
      Catalogue large =
          servers.catalogue(scale.products(), Workload.spanOf(scale.events() * 3 / 4));
      compute.run(joinedFeed(Math.min(scale.events(), WARM_UP_EVENTS), small));
      return List.of(new Variant("joined", joinedFeed(scale.events(), large), 0, compute));
    }
    Job onHeap = feed -> stock.joined(feed, small, BenchCluster.HEAP);
    Job onRocksDb = feed -> stock.joined(feed, small, BenchCluster.ROCKSDB);
    onHeap.run(joinedFeed(SQL_WARM_UP_EVENTS, small));
    return List.of(
        new Variant("joined_heap_sql", joinedFeed(scale.heapEvents(), small), 0, onHeap),
        new Variant("joined_sql", joinedFeed(scale.stockEvents(), small), 0, onRocksDb));
  }

  private Feed joinedFeed(int events, Catalogue catalogue) {
    return servers.feed(Workload.firstEvents(events).map(catalogue::spread)).joinedTo(catalogue);
  }

  private List<Variant> nestedVariants(Part part, Feed usual, Job compute, StockSql stock) {
    Job nested = feed -> compute.run(feed.withView("nested.sql", NestedValues::nested));
    Job lastRows = feed -> compute.run(feed.withView("last-rows.sql", NestedValues::lastRows));
    // Finding one user's duplicates would hide the cost of the groups.
    Job oneUser = feed -> nested.run(feed.withoutIds());
    int events = scale.events() / 2;
    return switch (part) {
      case NESTED ->
          List.of(
              new Variant("nested", usual, WARM_UP_EVENTS, nested),
              new Variant("nested_sql", usual, WARM_UP_EVENTS, stock::nested));
      case LAST_ROWS -> List.of(new Variant("last_rows", usual, WARM_UP_EVENTS, lastRows));
      case GROUPS ->
          List.of(
              new Variant(
                  "few_groups",
                  servers.feed(Workload.ofOneUser(events, FEW_GROUPS)),
                  WARM_UP_EVENTS,
                  oneUser),
              new Variant(
                  "many_groups",
                  servers.feed(Workload.ofOneUser(events, MANY_GROUPS)),
                  0,
                  oneUser));
      default -> List.of();
    };
  }

  private double byHand(Feed feed, Mode mode) throws Exception {
    StreamExecutionEnvironment environment =
        flink.environment(BenchCluster.ROCKSDB, FootfallVariants.BOUNDED);
    HandWrittenJob.rows(environment, servers.settings(), feed.topic(), mode)
        .filter(row -> EmittedRows.add(row.user(), row::values))
        .sinkTo(new DiscardingSink<>());
    EmittedRows.clear();
    double seconds = flink.run(environment);
    report.checked(feed.expected().check(EmittedRows::valuesOf));
    return seconds;
  }

  /** This job hands over only the sampled users' rows, so its rows are not counted. */
  private double kafkaStreams(Feed feed) {
    EmittedRows.clear();
    double seconds =
        KafkaStreamsJob.run(
            servers.settings(), feed.topic(), ExpectedValues::isSampled, EmittedRows::keep);
    report.checked(feed.expected().check(EmittedRows::valuesOf));
    return seconds;
  }

  private Feed feed(int events) {
    return feeds.computeIfAbsent(events, unused -> servers.feed(Workload.firstEvents(events)));
  }

  private void measure(Variant variant) throws Exception {
    String name = variant.name();
    long events = variant.feed().events();
    Duration cpuBefore = cpuTime();
    double seconds = variant.job().run(variant.feed());
    report.rate(name, events, seconds);
    if (name.equals("compute") || name.startsWith("joined")) {
      double flowing = (flink.lastEnd() - EmittedRows.flowingSince()) / 1e9;
      report.rate(name + "_flowing", events, flowing);
    }
    report.figure(name + "_cpu_us_per_event", cpuTime().minus(cpuBefore).toNanos() / 1e3 / events);
    if (EmittedRows.count() > 0) {
      report.figure(name + "_rows_per_event", (double) EmittedRows.count() / events);
      rowRates.computeIfAbsent(name, any -> new ArrayList<>()).add(EmittedRows.count() / seconds);
    }
  }

  private static Duration cpuTime() {
    return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
  }

  /**
   * Measures a job with many keys, in two phases. First, one event for each key creates its state.
   * Then sessions arrive for randomly chosen keys. Each row that is emitted counts as one visit to
   * a key, whether events or expiry caused it.
   */
  private void manyKeys() throws Exception {
    int keys = scale.manyKeys();
    int sessionEvents = keys / 5;
    // The sessions span a midnight, at which a thirtieth of the keys expire.
    Instant evening = Workload.START.minus(Duration.ofHours(6));
    Feed feed =
        servers.feed(
            Stream.concat(
                Workload.dormantUsers(keys, evening, Workload.MONTH),
                Workload.sessionsOfAny(keys, evening, sessionEvents)));
    BEFORE_SESSIONS.set(feed.events() - sessionEvents);
    StreamExecutionEnvironment environment =
        flink.environment(BenchCluster.ROCKSDB, FootfallVariants.BOUNDED);
    double whole =
        footfall.compute(
            footfall.source(environment, feed, FootfallVariants.BOUNDED).filter(any -> countDown()),
            feed);
    double seconds = (flink.lastEnd() - sessionsBeganAt) / 1e9;
    double visits = (double) (EmittedRows.count() - rowsBeforeSessions);
    report.rate("new_keys", feed.events() - sessionEvents, whole - seconds);
    report.rate("many_keys", sessionEvents, seconds);
    report.figure("many_keys_held", keys);
    report.figure("many_keys_rows_per_event", visits / sessionEvents);
    report.ratio(
        "many_keys_vs_usual_per_key_visited",
        visits / seconds / new Samples(Objects.requireNonNull(rowRates.get("compute"))).median());
  }

  private static boolean countDown() {
    if (BEFORE_SESSIONS.get() > 0 && BEFORE_SESSIONS.decrementAndGet() == 0) {
      sessionsBeganAt = System.nanoTime();
      rowsBeforeSessions = EmittedRows.count();
    }
    return true;
  }
}
