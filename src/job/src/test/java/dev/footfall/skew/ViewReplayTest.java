package dev.footfall.skew;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.feature.RequestView;
import dev.footfall.feature.View;
import dev.footfall.serving.Answer;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.window.Projection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ViewReplayTest {
  private static final ClassLoader CODE = ViewReplayTest.class.getClassLoader();
  private static final long T = Instant.parse("2026-03-01T12:00:00Z").toEpochMilli();
  private static final long WINDOW = 20_000;
  private static final View VIEW =
      compile(
          """
              CREATE VIEW by_product AS SELECT product,
                COUNT(*) FILTER (WHERE event_time >= AGO('20s')) AS recent,
                SUM(price) AS total,
                MAX(price) AS dearest,
                COUNT(DISTINCT user_id) AS buyers
              FROM sale GROUP BY product;
              """);
  private static final RequestView.Input INPUT =
      new RequestView.Input(VIEW.name(), false, VIEW.keys(), VIEW.schema().features());
  private static final Verdict SAME = Verdict.SAME;
  private static final Verdict WRONG = Verdict.WRONG;

  private final ViewReplay replay = new ViewReplay(VIEW, (read, feature) -> null, CODE);
  private final Projection projection = new Projection(VIEW, VIEW.branches().get(0), CODE);
  private final List<Sale> sales = new ArrayList<>();

  private record Sale(String user, int partition, long time, long arrival, long price) {}

  /** A sale, and when the simulated job counts it. */
  private record Processed(Sale sale, long at) {}

  @Test
  void aValueThatLacksAnEventIsStaleUntilTheHeartbeatConfirmsTheEvent() {
    Sale first = sell("ann", T - 9_000, 5);
    sell("bob", T - 6_000, 3);

    assertThat(judge(read(T - 8_999, T - 7_000, first)))
        .containsExactly(stale(6_000), stale(6_000), SAME, stale(6_000));
    assertThat(judge(read(T - 8_999, T - 1_000, first))).containsExactly(WRONG, WRONG, SAME, WRONG);
  }

  @Test
  void eventsOfOtherUsersMayOvertakeButOneUsersEventsInOnePartitionMayNot() {
    sell("ann", T - 300, 1);
    Sale annsSecond = sell("ann", T - 200, 10);
    Sale bobs = sell("bob", T - 100, 100);

    assertThat(judge(read(T - 99, T - 5_000, bobs))[1]).isEqualTo(stale(300));
    assertThat(judge(read(T - 99, T - 5_000, annsSecond, bobs))[1]).isEqualTo(WRONG);
  }

  @Test
  void aLateEventThatArrivedAfterTheRequestIsNoFaultOfTheJob() {
    Sale onTime = sell("ann", T - 9_000, 5);
    Sale late = new Sale("bob", 1, T - 12_000, T + 60_000, 3);
    sales.add(late);

    assertThat(judge(read(T - 8_999, T - 1, onTime))[1]).isEqualTo(stale(0));
  }

  @Test
  void anEventThatItsProducerDatedEarlyWasMissedOnlySinceTheHeartbeat() {
    Sale onTime = sell("ann", T - 9_000, 5);
    sell("bob", T - 600_000, 3);
    Change late = changes().get(1);
    Arrival storedLater = new Arrival(0, late.time(), T + 60_000);
    Read read = read(T - 8_999, T - 1_000, onTime);

    replay.judge(
        "hat",
        List.of(read),
        List.of(changes().get(0), new Change(late.time(), late.event(), null, storedLater, "", 1)));
    assertThat(read.verdicts[1]).isEqualTo(stale(3_000));
  }

  @Test
  void aCellThatIsSetBackToAnEarlierValueIsWrongWhateverItsAsOfTime() {
    Sale first = sell("ann", T - 15_000, 5);
    sell("bob", T - 9_000, 7);

    assertThat(judge(read(T - 8_999, T - 1_000, first))).containsOnly(WRONG);
    assertThat(judge(read(T - 14_999, T - 1_000, first))).containsOnly(WRONG);
  }

  @Test
  void anEventThatShouldHaveLeftItsWindowIsStaleFromThatInstant() {
    Sale old = sell("ann", T - WINDOW - 7_000, 5);

    Verdict verdict = judge(read(old.time() + 1, T - 1, old))[0];
    assertThat(((Verdict.Stale) Objects.requireNonNull(verdict)).millis())
        .isBetween(6_900L, 7_000L);
  }

  @Test
  void aMissingRowIsWrongOnlyIfAnEventWasConfirmed() {
    sell("ann", T - 9_000, 5);

    assertThat(judge(read(Answer.NO_ROW, T - 8_000))).containsOnly(stale(9_000));
    assertThat(judge(read(Answer.NO_ROW, T - 1_000))).containsOnly(WRONG);
  }

  @Test
  void aRowMayLoseItsLastInnerGroupWhileTheRequestIsAnswered() {
    View view =
        compile(
            """
            CREATE VIEW by_product AS WITH buyers AS (
              SELECT product, user_id, MAX(event_time) AS latest FROM sale GROUP BY product, user_id)
            SELECT product, COUNT(*) AS n FROM buyers WHERE latest >= AGO('10s') GROUP BY product;
            """);
    RequestView.Input input =
        new RequestView.Input(view.name(), false, view.keys(), view.schema().features());
    Read.Times times = new Read.Times(T, T + 5, Answer.NO_ROW, T - 1_000);
    Read read = new Read(input, List.of("hat"), times, new Object[] {0L});
    sell("ann", T - 9_998, 5);

    new ViewReplay(view, (each, feature) -> null, CODE)
        .judge("hat", List.of(read), changes(new Projection(view, view.branches().get(0), CODE)));
    assertThat(read.verdicts).containsExactly(stale(0));
  }

  @Test
  void withTooManyEventsInFlightOnlyAValueOutOfTheirReachIsWrong() {
    IntStream.range(0, 40).forEach(i -> sell("u" + i, T - 1_000 + i, 10));
    Read within = read(T - 900, T - 5_000);
    Read beyond = read(T - 900, T - 5_000);
    Objects.requireNonNull(within.served)[1] = 205L;
    Objects.requireNonNull(beyond.served)[1] = 401L;

    assertThat(judge(within)[1]).isEqualTo(new Verdict.Unjudged(Doubt.IN_FLIGHT));
    assertThat(judge(beyond)[1]).isEqualTo(WRONG);
  }

  @Test
  void keysThatDoNotFitInMemoryWaitForAnotherPass() {
    sell("ann", T - 9_000, 5);
    Change change = changes().get(0);
    List<Read> reads =
        List.of("a", "b", "c", "huge").stream()
            .map(key -> new Read(INPUT, List.of(key), new Read.Times(T, T, T, T), new Object[4]))
            .toList();
    HeldChanges held = new HeldChanges(VIEW, reads, 4);
    Arrays.stream("huge huge huge huge huge a a b b c".split(" "))
        .forEach(key -> held.add(key, change));

    assertThat(held.judge(replay)).singleElement().isIn(reads.get(0), reads.get(1));
    assertThat(reads.get(3).verdicts).containsOnly(new Verdict.Unjudged(Doubt.TOO_MANY_EVENTS));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void aHealthyJobIsNeverWrongButAnAlteredCellIs(int seed) {
    Random random = new Random(seed);
    List<Processed> job = traffic(random, seed % 2 == 0 ? 40 : 900);
    List<Read> healthy = new ArrayList<>();
    List<Read> altered = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      long now = T + random.nextInt(60_000);
      healthy.add(readOf(job, now, new Random(i)));
      Read other = readOf(job, now, new Random(i));
      Objects.requireNonNull(other.served)[1] = 1_000_000L;
      altered.add(other);
    }

    replay.judge("hat", healthy, changes());
    replay.judge("hat", altered.subList(0, 5), changes());

    List<Verdict> verdicts =
        healthy.stream().flatMap(read -> Arrays.stream(read.verdicts)).toList();
    assertThat(verdicts).doesNotContain(WRONG).hasAtLeastOneElementOfType(Verdict.Stale.class);
    assertThat(verdicts)
        .filteredOn(Verdict.Unjudged.class::isInstance)
        .hasSizeLessThan(verdicts.size() / 50);
    assertThat(altered.subList(0, 5)).allMatch(read -> WRONG.equals(read.verdicts[1]));
  }

  /** Each user's events in a partition keep their order, but have delays of their own. */
  private List<Processed> traffic(Random random, int meanGap) {
    Map<String, Long> lanes = new HashMap<>();
    List<Processed> job = new ArrayList<>();
    for (long at = T - 30_000; at < T + 70_000; at += 1 + random.nextInt(2 * meanGap)) {
      long lateness = random.nextInt(10) == 0 ? random.nextInt(30_000) : random.nextInt(5) - 1;
      Sale sale =
          new Sale(
              "u" + random.nextInt(30),
              random.nextInt(3),
              at - lateness,
              at,
              random.nextInt(90) - 9);
      sales.add(sale);
      long passed =
          lanes.merge(sale.user() + sale.partition(), at + random.nextInt(200), Math::max);
      job.add(new Processed(sale, Math.max(passed, sale.time())));
    }
    job.sort(Comparator.comparingLong(Processed::at));
    return job;
  }

  /**
   * Runs the job up to a moment shortly before a request, and reads the row that it has written.
   */
  private static Read readOf(List<Processed> job, long now, Random random) {
    long written = now + 10 - random.nextInt(150);
    List<Sale> counted =
        job.stream().filter(each -> each.at() <= written).map(Processed::sale).toList();
    long newest = counted.stream().mapToLong(Sale::time).max().orElseThrow();
    long asOf = Math.max(newest + 1, written - random.nextInt(1_500));
    return new Read(
        INPUT,
        List.of("hat"),
        new Read.Times(now, now + 10, asOf, written - 200 - random.nextInt(4_000)),
        values(counted, asOf));
  }

  private static @Nullable Object[] values(List<Sale> counted, long asOf) {
    return new @Nullable Object[] {
      counted.stream().filter(sale -> sale.time() >= asOf - WINDOW).count(),
      counted.stream().map(Sale::price).reduce(Long::sum).orElse(null),
      counted.stream().map(Sale::price).reduce(Math::max).orElse(null),
      counted.stream().map(Sale::user).distinct().count()
    };
  }

  private Sale sell(String user, long time, long price) {
    sales.add(new Sale(user, 0, time, time, price));
    return sales.get(sales.size() - 1);
  }

  private static Read read(long asOf, long currentAt, Sale... counted) {
    return new Read(
        INPUT,
        List.of("hat"),
        new Read.Times(T, T + 5, asOf, currentAt),
        values(List.of(counted), asOf));
  }

  private @Nullable Verdict[] judge(Read read) {
    replay.judge("hat", List.of(read), changes());
    return read.verdicts;
  }

  private List<Change> changes() {
    return changes(projection);
  }

  private List<Change> changes(Projection ofView) {
    List<Change> changes = new ArrayList<>();
    for (Sale sale : sales) {
      Object[] row = {sale.user(), Instant.ofEpochMilli(sale.time()), "hat", sale.price(), "sale"};
      changes.add(
          new Change(
              sale.time(),
              ofView.project(row, sale.time()),
              null,
              new Arrival(sale.partition(), sale.arrival(), Math.max(sale.arrival(), sale.time())),
              sale.time() > sale.arrival() ? new Object() : sale.user() + sale.partition(),
              changes.size()));
    }
    return changes;
  }

  private static View compile(String view) {
    String table =
        """
        CREATE TABLE sale (user_id STRING, event_time TIMESTAMP_LTZ(3), product STRING, price BIGINT)
        WITH ('connector' = 'footfall', 'topic' = 'sales', 'format' = 'json');
        """;
    return DefinitionCompiler.compile(table + view, "features.sql", CODE).view("by_product");
  }

  private static Verdict stale(long millis) {
    return new Verdict.Stale(millis);
  }
}
