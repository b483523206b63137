package dev.footfall.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.client.ProfileRow;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.faults.RowHistory.State;
import dev.footfall.faults.Visitors.Cohort;
import dev.footfall.job.FootfallJob;
import dev.footfall.job.TestPipeline;
import dev.footfall.testing.TestRedis;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/**
 * Runs a mirrored pipeline under traffic, while readers judge every row by its {@link RowHistory}.
 * A wrong read fails the test at its next wait.
 */
final class MirrorHarness implements AutoCloseable {
  /** What happens to Redis or to the job. It must {@link #change} the cohort at some point. */
  interface Fault {
    void inject(Cohort cohort) throws Exception;
  }

  final TestPipeline pipeline;
  final Visitors visitors;
  final Map<String, String> readerSettings;
  private final Supplier<List<TestRedis>> primaries;
  private final FlinkCluster flink;
  private final Queue<String> faults = new ConcurrentLinkedQueue<>();
  private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(4);
  private final List<JudgedReader> readers = new ArrayList<>();
  private final JudgedReader mirror;
  private final JudgedReader hbase;
  private volatile boolean paused;
  private String stage = "the start";

  /** The readers' settings are those of the job, with some replaced. */
  MirrorHarness(
      Path folder,
      Supplier<List<TestRedis>> primaries,
      Map<String, String> ofJob,
      Map<String, String> ofReaders)
      throws Exception {
    this.primaries = primaries;
    Map<String, String> settings =
        FaultHarness.overrides(
            "footfall.mirror.views", String.join(",", Visitors.VIEWS),
            "footfall.mirror.timeout", "500ms",
            "footfall.client.timeout", "60s",
            "footfall.table.regions", "1",
            "parallelism.default", "2");
    settings.putAll(ofJob);
    pipeline = new TestPipeline(folder, settings);
    flink = new FlinkCluster(pipeline.settings);
    visitors = new Visitors(pipeline);
    readerSettings = pipeline.settings.with(ofReaders).asMap();
    mirror = new JudgedReader(readerSettings, faults::add);
    Map<String, String> withoutMirror = new HashMap<>(readerSettings);
    withoutMirror.keySet().removeIf(key -> key.startsWith("footfall.mirror."));
    hbase = new JudgedReader(withoutMirror, faults::add);
  }

  /** The job reaches Redis through the link, and the readers reach it directly. */
  static MirrorHarness of(Path folder, TestRedis redis, LoopbackProxy link) throws Exception {
    return new MirrorHarness(
        folder,
        () -> List.of(redis),
        Map.of("footfall.mirror.url", "redis://" + TestRedis.HOST + ":" + link.port()),
        Map.of("footfall.mirror.url", redis.url()));
  }

  /** Starts the job, the traffic and the readers, and waits until the mirror serves. */
  void start() throws Exception {
    visitors.define(Visitors.FIRST_MULTIPLES);
    launch("run", "--detach");
    repeat(10, this::sendUnlessPaused);
    repeat(100, () -> faults.addAll(visitors.lookAtHbase()));
    JudgedReader batches = new JudgedReader(readerSettings, faults::add);
    JudgedReader singles = new JudgedReader(readerSettings, faults::add);
    readers.addAll(List.of(batches, singles));
    repeat(25, () -> batches.readAll(visitors));
    AtomicInteger turn = new AtomicInteger();
    repeat(
        5,
        () -> {
          List<RowHistory> rows = visitors.rows();
          singles.read(List.of(rows.get(turn.getAndIncrement() % rows.size())));
        });
    assertConverges();
  }

  /** Runs a command that starts a job from the definitions file. */
  void launch(String... command) {
    pipeline.run(
        Stream.concat(Stream.of(command), Stream.of("--sql=" + pipeline.sql))
            .toArray(String[]::new));
  }

  ClusterJob job() {
    return flink.find(FootfallJob.name(pipeline.name)).orElseThrow();
  }

  /** Injects a fault into a mirror that serves, and checks that it serves again afterwards. */
  void survive(String name, Fault fault) throws Exception {
    stage = name;
    Cohort cohort = visitors.newCohort();
    waitFor("the cohort's rows").until(visitors::areCounted);
    awaitAllServed();
    fault.inject(cohort);
    assertConverges();
  }

  /** Changes the cohort's rows, and waits until HBase has the changes. */
  void change(Cohort cohort) {
    visitors.change(cohort);
    waitFor("the cohort's changes")
        .until(() -> !faults.addAll(visitors.lookAtHbase()) && visitors.areCounted());
  }

  /**
   * Lets a fault last until a value has expired, the job has taken a checkpoint, and the readers
   * have read at a time when all of that was due.
   */
  void endure() throws InterruptedException {
    waitFor("a value to expire").until(visitors::areExpired);
    long due = System.nanoTime() + RowHistory.BOUND.toNanos();
    job().awaitCheckpoint();
    TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
    awaitRows("reads", reader -> reader.served() + reader.counts().fellBack());
  }

  /** Call it while Redis is down. From then on, no read may lack what HBase has shown so far. */
  void endGrace() {
    visitors.rows().forEach(RowHistory::endGrace);
  }

  /** Waits until Redis has had its chance to mislead the readers about each row. */
  void awaitAnswersFromRedis() {
    awaitRows("answers from Redis", JudgedReader::answered);
  }

  /** Runs steps after which the job replays events, and so may write older values again. */
  void replaying(Runnable steps) {
    visitors.rows().forEach(row -> row.allowReplay(true));
    // The first may have begun before HBase showed the rows.
    job().awaitCheckpoint();
    job().awaitCheckpoint();
    steps.run();
    visitors.visitEveryBusyUser();
    quietly(() -> visitors.rows().forEach(row -> row.allowReplay(false)));
  }

  void awaitAllServed() {
    waitFor("the mirror to serve every row").untilAsserted(this::readFromMirror);
  }

  ConditionFactory waitFor(String what) {
    return FaultHarness.waitFor(what + ", in: " + stage)
        .atMost(Duration.ofMinutes(2))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .failFast(this::assertNoFaults);
  }

  @Override
  public void close() throws Exception {
    threads.shutdown();
    try (flink;
        visitors;
        mirror;
        hbase) {
      threads.awaitTermination(1, TimeUnit.MINUTES);
      readers.forEach(JudgedReader::close);
      pipeline.close();
    }
  }

  /** The mirror must recover under traffic. It is compared once the traffic has paused. */
  private void assertConverges() {
    awaitAllServed();
    quietly(() -> waitFor("the mirror to equal HBase").untilAsserted(this::assertEqualsHbase));
    awaitRows("the readers to return to the mirror", JudgedReader::served);
    assertThat(job().lastFailure()).as(stage).isEmpty();
    assertNoFaults();
  }

  private List<ProfileRow> readFromMirror() {
    long before = mirror.served();
    List<ProfileRow> rows = mirror.readAll(visitors);
    assertThat(mirror.served() - before).as("%s", mirror.counts()).isEqualTo(rows.size());
    return rows;
  }

  private void assertEqualsHbase() {
    List<RowHistory> rows =
        Visitors.VIEWS.stream().map(visitors::rows).flatMap(List::stream).toList();
    List<ProfileRow> served = readFromMirror();
    assertThat(served.stream().map(JudgedReader::stateOf))
        .isEqualTo(rows.stream().map(RowHistory::latest).toList());
    assertThat(served.stream().map(ProfileRow::toJson))
        .isEqualTo(hbase.readAll(visitors).stream().map(ProfileRow::toJson).toList());
    assertThat(primaries.get().stream().map(RedisContents::rows).flatMap(List::stream))
        .map(key -> key.replaceAll("(?s).*}:r:(\\w+).*", "$1"))
        .as("the users whose values Redis holds")
        .containsExactlyInAnyOrderElementsOf(
            rows.stream()
                .filter(row -> !row.latest().equals(State.ABSENT))
                .map(row -> row.key)
                .toList());
  }

  /** Runs an action while there is no traffic, and HBase has every row's last state. */
  private void quietly(Runnable action) {
    synchronized (this) {
      paused = true;
    }
    waitFor("HBase to have every event")
        .until(() -> visitors.rows().stream().allMatch(row -> row.stored().equals(row.latest())));
    action.run();
    paused = false;
  }

  private synchronized void sendUnlessPaused() {
    if (!paused) {
      visitors.visitNextBusyUser();
    }
  }

  /** Waits until each reader has counted more rows, and the first has been through all twice. */
  private void awaitRows(String what, ToLongFunction<JudgedReader> count) {
    long batches = count.applyAsLong(readers.get(0)) + 2L * visitors.rows().size();
    long singles = count.applyAsLong(readers.get(1));
    waitFor(what)
        .until(
            () ->
                count.applyAsLong(readers.get(0)) > batches
                    && count.applyAsLong(readers.get(1)) > singles);
  }

  private void assertNoFaults() {
    assertThat(faults.stream().distinct().limit(10)).as("wrong reads in: " + stage).isEmpty();
  }

  private void repeat(long pauseMillis, ThrowingRunnable work) {
    Runnable reported =
        () -> {
          try {
            work.run();
          } catch (Throwable e) {
            faults.add(ExceptionUtils.getStackTrace(e));
          }
        };
    var unused = threads.scheduleWithFixedDelay(reported, 0, pauseMillis, TimeUnit.MILLISECONDS);
  }
}
