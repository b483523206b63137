package dev.footfall.skew;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.client.Status;
import dev.footfall.erasure.ErasureTraces;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.View;
import dev.footfall.schema.EventTable;
import dev.footfall.serving.Answer;
import dev.footfall.serving.InputFingerprints;
import dev.footfall.serving.log.LogSample;
import dev.footfall.serving.log.RecordWriter;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.meta.Erasure;
import dev.footfall.store.meta.Erasures;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Checks logged requests that join a user's row, and through it the row of the user's city. */
class RequestBatchTest {
  private static final ClassLoader CODE = RequestBatchTest.class.getClassLoader();
  private static final long T = 1_800_000_000_000L;
  private static final String SQL =
      """
      CREATE TABLE people (user_id STRING, city STRING, PRIMARY KEY (user_id) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = 'people', 'format' = 'json');
      CREATE TABLE cities (city STRING, tax INT, PRIMARY KEY (city) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = 'cities', 'format' = 'json');
      CREATE VIEW by_city AS SELECT city, COUNT(*) AS n FROM people GROUP BY city;
      CREATE TABLE ask (buyer STRING, price INT) WITH ('connector' = 'footfall-request');
      CREATE VIEW quote AS SELECT r.price + c.tax AS total, r.price * 2 AS twice FROM ask AS r
      LEFT JOIN people AS p ON r.buyer = p.user_id LEFT JOIN cities AS c ON p.city = c.city;
      """;
  private static final Definitions DEFINITIONS = DefinitionCompiler.compile(SQL, "a.sql", CODE);
  private static final Erasures ANN_ERASED = erasing("ann");

  /** Ann has moved from Rome to Oslo 5 s before the requests. */
  private static final Map<String, List<KeyedRowReplay.Version>> VERSIONS =
      Map.of(
          "ann", List.of(version(T - 5_000, "ann", "Oslo"), version(0, "ann", "Rome")),
          "Rome", List.of(version(0, "Rome", 1)),
          "Oslo", List.of(version(0, "Oslo", 7)));

  private final List<byte[]> log = new ArrayList<>();
  private Erasures erasures = Erasures.NONE;
  private Status status = Status.PRESENT;

  @Test
  void anOutputIsStaleIfAnEarlierJoinWas() {
    log(T - 9_000, "Rome", 1, 101, 200);
    SkewReport report = check(DEFINITIONS);

    assertThat(verdicts(report))
        .containsExactly("tax same", "city stale", "total stale", "twice same");
    assertThat(tally(report, "city").stalestMillis()).isEqualTo(5_000);
  }

  @Test
  void aWrongInputMakesOnlyTheOutputsWrongThatItChanges() {
    log(T - 1_000, "Rome", 1, 101, 200);
    SkewReport report = check(DEFINITIONS);

    assertThat(verdicts(report))
        .containsExactly("tax same", "city wrong", "total wrong", "twice same");
    SkewReport.Example example = tally(report, "total").examples().get(0);
    assertThat(example.key()).containsExactly("ann", "100");
    assertThat(example.served()).isEqualTo(101);
    assertThat(example.expected()).isEqualTo(107);
  }

  @Test
  void anOutputThatDoesNotFollowFromItsInputsIsWrong() {
    log(T - 1_000, "Oslo", 7, 107, 201);

    assertThat(verdicts(check(DEFINITIONS)))
        .containsExactly("tax same", "city same", "total same", "twice wrong");
  }

  @Test
  void anOutputOfAFillingInputIsNotJudged() {
    status = Status.FILLING;
    log(T - 1_000, "Rome", 1, 101, 200);

    assertThat(verdicts(check(DEFINITIONS)))
        .containsExactly("tax FILLING", "city FILLING", "total FILLING", "twice same");
  }

  @Test
  void afterAnUpgradeTheUnchangedInputsAreStillJudged() {
    log(T - 1_000, "Rome", 1, 101, 200);
    String changed = SQL.replace("* 2", "* 3").replace("tax INT", "tax BIGINT");

    assertThat(verdicts(check(DefinitionCompiler.compile(changed, "a.sql", CODE))))
        .containsExactly(
            "tax OTHER_DEFINITION",
            "city wrong",
            "total OTHER_DEFINITION",
            "twice OTHER_DEFINITION");
  }

  @Test
  void aViewIsOutdatedIfNoRequestHadItsCurrentDefinition() {
    log(T - 1_000, "Oslo", 7, 107, 200);
    SkewReport changed =
        check(DefinitionCompiler.compile(SQL.replace("* 2", "* 3"), "a.sql", CODE));
    SkewReport renamed =
        check(DefinitionCompiler.compile(SQL.replace("quote", "offer"), "a.sql", CODE));

    assertThat(changed.outdatedViews()).containsExactly("quote");
    assertThat(changed.unjudgedShare()).isEqualTo(0.5);
    assertThat(renamed.outdatedViews()).isEmpty();
    assertThat(check(DEFINITIONS).outdatedViews()).isEmpty();
  }

  @Test
  void anExampleIsHiddenIfItsValueIsAnErasedId() {
    log(T - 1_000, "Oslo", 7, 107, 201);
    erasures = erasing("201");
    SkewReport.Tally twice = tally(check(DEFINITIONS), "twice");

    assertThat(twice.wrong()).isEqualTo(1);
    assertThat(twice.examples()).isEmpty();
    assertThat(erased(ErasureTraces.NONE).mayNameUser(Map.of("friends", List.of("bob", "ann"))))
        .isTrue();
  }

  @Test
  void anErasedUsersRequestIsLeftOut() {
    log(T - 1_000, "Rome", 1, 101, 200);
    erasures = ANN_ERASED;
    SkewReport report = check(DEFINITIONS);

    assertThat(report.features()).isEmpty();
    assertThat(report.skipped()).containsExactly(Map.entry(Doubt.ERASED, 1L));
    assertThat(report.judgedAny()).isFalse();
  }

  @Test
  void anErasureExcusesASharedRowOnlyWhileItMayCountTheErasedData() {
    View view = DEFINITIONS.view("by_city");
    ErasureTraces retracted = new ErasureTraces(1, T + 9, T + 20_000, Map.of());
    ErasureTraces missed =
        new ErasureTraces(
            1, T + 9, T + 20_000, Map.of("by_city " + view.fingerprints().get(0), T + 9));
    long later = T + 86_400_000;
    Read.Times before = new Read.Times(T, T, T, T);
    Read.Times after = new Read.Times(later, later, later, later);

    assertThat(erased(retracted).mayAffect(view, 0, before)).isTrue();
    assertThat(erased(retracted).mayAffect(view, 0, after)).isFalse();
    assertThat(erased(missed).mayAffect(view, 0, after)).isTrue();
    assertThat(erased(ErasureTraces.NONE).mayAffect(view, 0, after)).isTrue();
  }

  @Test
  void aValueOfAnotherTypeCountsAsDamage() {
    log(T - 1_000, "Oslo", 7, 107, 200);
    String record = new String(log.get(0), UTF_8);
    log.add(record.replace("\"tax\":7", "\"tax\":\"x\"").getBytes(UTF_8));
    SkewReport report = check(DEFINITIONS);

    assertThat(report.damaged()).isEqualTo(1);
    assertThat(report.checked()).isEqualTo(1);
  }

  private static Erasures erasing(String user) {
    Erasure erasure = new Erasure(Set.of(Erasures.hash(user)), T + 9, Set.of(), Set.of());
    return Erasures.NONE.with(List.of(erasure), 1, 0, Set.of());
  }

  private static ErasedData erased(ErasureTraces traces) {
    return new ErasedData(DEFINITIONS, ANN_ERASED, traces);
  }

  private void log(long currentAt, String city, int tax, Object... outputs) {
    RequestView view = DEFINITIONS.requestView("quote").orElseThrow();
    Status[] statuses = {status};
    Answer answer =
        new Answer(
            "main",
            view,
            InputFingerprints.of(DEFINITIONS, view),
            T,
            List.<@Nullable Object[]>of(new Object[] {"ann", 100}),
            List.<@Nullable Object[]>of(outputs),
            List.of(
                new Answer.InputRow(
                    view.inputs().get(0),
                    List.of("ann"),
                    new Object[] {city},
                    statuses,
                    0,
                    currentAt),
                new Answer.InputRow(
                    view.inputs().get(1),
                    List.of(city),
                    new Object[] {tax},
                    statuses,
                    0,
                    currentAt)),
            List.of());
    log.addAll(RecordWriter.write(answer, "shop", "id", T + 3));
  }

  private SkewReport check(Definitions current) {
    SkewReport report = new SkewReport();
    RequestBatch batch =
        new RequestBatch(
            current,
            (reads, erased) -> reads.forEach(read -> judge(current.table(read.input.name()), read)),
            () -> new ErasedData(current, erasures, ErasureTraces.NONE),
            report,
            CODE);
    LogSample.read(
        log::forEach,
        new LogSample.Selection("shop", "main", null, 0, T + 1, T + 1, 9),
        batch::add);
    batch.finish();
    return report;
  }

  private static void judge(EventTable table, Read read) {
    new KeyedRowReplay(table, Objects.requireNonNull(VERSIONS.get(read.stateKey())))
        .judge(read, null);
  }

  private static KeyedRowReplay.Version version(long time, Object... cells) {
    return new KeyedRowReplay.Version(time, new Arrival(0, time, time), cells);
  }

  private static SkewReport.Tally tally(SkewReport report, String feature) {
    return report.features().entrySet().stream()
        .filter(entry -> entry.getKey().feature().equals(feature))
        .findFirst()
        .orElseThrow()
        .getValue();
  }

  private static List<String> verdicts(SkewReport report) {
    List<String> verdicts = new ArrayList<>();
    report
        .features()
        .forEach(
            (name, tally) -> {
              Map.of("same", tally.same(), "stale", tally.stale(), "wrong", tally.wrong())
                  .entrySet()
                  .stream()
                  .filter(count -> count.getValue() > 0)
                  .forEach(count -> verdicts.add(name.feature() + " " + count.getKey()));
              tally
                  .unjudged()
                  .keySet()
                  .forEach(doubt -> verdicts.add(name.feature() + " " + doubt));
            });
    return verdicts;
  }
}
