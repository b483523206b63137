package dev.footfall.server;

import static dev.footfall.server.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.job.TestPipeline;
import dev.footfall.store.Store;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

/** Uses the web page as an analyst would, in one browser and against one running pipeline. */
@Tag("slow")
@EnabledIf(
    value = "dev.footfall.server.Browser#isInstalled",
    disabledReason = "chromedriver is not on PATH")
class PageIT {
  private static final ZoneId ZONE = ZoneId.of("Asia/Shanghai");
  private static final InetSocketAddress ANY_PORT = new InetSocketAddress("127.0.0.1", 0);
  private static final LocalDate YESTERDAY = LocalDate.now(ZONE).minusDays(1);
  private static final LocalDate CROWDED_DAY = YESTERDAY.minusDays(2);
  private static final int CROWD = 9_600;
  private static final String VIEWS =
      """
      CREATE VIEW user_profile AS
      SELECT user_id, COUNT(*) AS n, SUM(price) AS spend, MAX(score) AS score, MAX(serial) AS serial
      FROM behavior WHERE event_type <> 'zoom' GROUP BY user_id;
      CREATE VIEW by_category AS
      SELECT user_id, category, COUNT(*) AS n FROM behavior GROUP BY user_id, category;
      CREATE VIEW products AS SELECT product, COUNT(*) AS sold FROM behavior
      WHERE event_type = 'buy' AND event_time >= AGO('3d', '1d') GROUP BY product;
      CREATE VIEW buyers AS
      SELECT product, user_id AS buyer, COUNT(*) AS n FROM behavior GROUP BY product, user_id;
      CREATE VIEW favourites AS SELECT buyer AS user_id, MAX(n) AS most FROM buyers GROUP BY buyer;
      """;

  private static TestPipeline pipeline;
  private static FootfallServer server;
  private static Browser browser;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    pipeline =
        new TestPipeline(
            folder,
            Map.of(
                "execution.checkpointing.interval", "2 s",
                "footfall.table.regions", "1",
                "footfall.client.timeout", "20s"));
    pipeline.define(
        "product STRING, category STRING, price DECIMAL(10, 2), score DOUBLE, serial BIGINT",
        VIEWS);
    pipeline.run("run", "--sql=" + pipeline.sql, "--detach");
    List<String> events = events();
    pipeline.produce(0, events.toArray(String[]::new));
    awaitWritten(events.size());
    server = new FootfallServer(pipeline.settings, ANY_PORT, null);
    browser = new Browser(folder.resolve("browser"));
    open("");
    browser.awaitText("#pipelines", "Running");
  }

  /** The sinks write out of order, so only a heartbeat shows that all the events are stored. */
  private static void awaitWritten(int events) {
    try (Store store = Store.open(pipeline.settings)) {
      eventually(
          () ->
              assertThat(store.catalog().heartbeats(pipeline.name))
                  .anyMatch(beat -> beat.partition() == 0 && beat.offset() == events));
    }
  }

  @AfterAll
  static void stop() throws Exception {
    try (AutoCloseable job = pipeline;
        AutoCloseable http = server) {
      browser.close();
    }
  }

  @Test
  void rejectsAndFreshnessSayWhichTimeTheyCover() throws Exception {
    open("");
    pipeline.produce(0, "not JSON", "nor this");
    eventually(
        () ->
            assertThat(browser.text("#pipelines"))
                .containsPattern("Rejected\\s+2\\s+in the last \\d+ (s|min)\\s")
                .containsPattern("2 since the first start:\\s+2 malformed")
                .containsPattern("writes from \\d+ (s|min) to \\d+ (s|min) ago")
                .containsPattern("Confirmed up to \\d+ s ago"));
  }

  @Test
  void everyRowOfALongKeyCanBeReachedByPagesOrByItsOwnField() throws Exception {
    open("view=by_category&user=wide");
    List<String> seen = new ArrayList<>();
    for (int first = 0; first < 150; first += 50) {
      browser.awaitText("#profile", "50 rows; more follow", "category c%03d".formatted(first));
      seen.addAll(browser.texts("#profile th b"));
      browser.click("#profile .next");
    }
    browser.awaitText("#profile", "The last 38 rows");
    seen.addAll(browser.texts("#profile th b"));
    assertThat(seen)
        .containsExactlyElementsOf(
            IntStream.range(0, 188).mapToObj("category c%03d"::formatted).toList());

    browser.fill("[name=category]", "c187\n");
    browser.awaitText("#who", "user_id wide, category c187");
    eventually(() -> assertThat(browser.texts("#profile .value")).containsExactly("1"));
  }

  @Test
  void aNumberTypedWithSpacesShowsTheSameUserInEverySection(@TempDir Path folder) throws Exception {
    try (TestPipeline numbered = new TestPipeline(folder, Map.of("footfall.table.regions", "1"))) {
      numbered.define(
          "n INT",
          "CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n FROM behavior GROUP BY user_id;");
      Files.writeString(
          numbered.sql, Files.readString(numbered.sql).replace("user_id STRING", "user_id BIGINT"));
      Path events =
          Files.writeString(
              folder.resolve("events.jsonl"),
              "{\"user_id\":7,\"event_type\":\"pv\",\"event_time\":\"2024-03-09\"}");
      numbered.run("run", "--sql=" + numbered.sql, "--input=" + events);
      try (FootfallServer other = new FootfallServer(numbered.settings, ANY_PORT, null)) {
        browser.open(other.url() + "/#user=007%20");
        browser.awaitText("#events-card", "of user 7", "All 1 stored event");
      }
    }
  }

  @Test
  void aCutListOfEventsSaysSo() throws Exception {
    open("user=wide");
    browser.awaitText("#timeline", "The newest 50; there are older ones");
    browser.click("#timeline .more");
    browser.awaitText("#timeline", "All 188 stored events");
    assertThat(browser.texts("#timeline li")).hasSize(188);
  }

  @Test
  void anExplanationStatesItsLimitAndIsInTheAddress() throws Exception {
    open("user=ann");
    explain("stat:spend");
    browser.awaitText("#explanation", "the newest 20 of 30 events", "Stored 75.00, and 75.00");
    assertThat(browser.texts("#explanation li")).hasSize(20);
    browser.click("#explanation .more");
    eventually(() -> assertThat(browser.texts("#explanation li")).hasSize(30));

    open(browser.evaluate("location.hash.slice(1)").asText());
    eventually(() -> assertThat(browser.texts("#explanation li")).hasSize(30));
    browser.click("#explain form button");
    eventually(
        () ->
            assertThat(browser.evaluate("location.hash").asText())
                .isEqualTo("#view=user_profile&user=ann"));
  }

  @Test
  void anExplanationListsTheInnerGroups() throws Exception {
    open("view=favourites&user=ann");
    explain("stat:most");
    browser.awaitText("#explanation", "inner group", "GROUP BY product, user_id");
    assertThat(browser.texts("#explanation td")).startsWith("tea", "30");
  }

  @Test
  void aProductIsExplainedByItsWindowAndSlices() throws Exception {
    open("view=products&user=tea");
    browser.awaitText("#timeline", "the key of products has no user");
    explain("stat:sold");
    browser.awaitText("#explanation", "Stored 30", "4 slices of 1d", "--scan");

    Instant asOf = Instant.parse(pipeline.export("products").get("tea").get("meta:as_of").asText());
    LocalDate day = LocalDate.ofInstant(asOf, ZONE);
    assertThat(browser.texts("#explanation td"))
        .hasSize(4 * 3)
        .startsWith(
            midnight(day.minusDays(3)), midnight(day.minusDays(2)), midnight(day.plusDays(1)));
  }

  @Test
  void theUserMayBeAnyKeyColumnUnderAnyName() throws Exception {
    open("view=buyers&user=tea");
    browser.awaitText("#timeline", "Fill in buyer");
    browser.fill("[name=buyer]", "ann\n");
    browser.awaitText("#timeline", "All 30 stored events");
    explain("stat:n");
    browser.awaitText("#explanation", "Stored 30, and 30 from the events");
  }

  @Test
  void aDefinitionHasItsKeyFilterAndWindow() throws Exception {
    open("");
    eventually(
        () ->
            assertThat(browser.texts("#catalogue td"))
                .containsSequence(
                    "stat:sold",
                    "BIGINT",
                    pipeline.name,
                    "COUNT(*)\nWHERE event_type = 'buy' AND event_time >= AGO('3d', '1d')\nGROUP BY product",
                    "event_time >= AGO('3d', '1d')")
                .containsSequence("COUNT(*)\nGROUP BY user_id, category", "all time"));
  }

  @Test
  void theChartTakesInLateEvents() throws Exception {
    open("");
    eventually(() -> assertThat(users("buy", YESTERDAY)).isEqualTo("9"));
    pipeline.produce(0, crowd("buy", "late", 40, YESTERDAY).toArray(String[]::new));
    eventually(() -> assertThat(users("buy", YESTERDAY)).isEqualTo("49"));
    assertThat(browser.text("#counted")).matches("Counted \\d+ s ago");
  }

  @Test
  void theChartKeepsTheLargestTypesAndCountsTheOthersUsersOnce() throws Exception {
    open("");
    eventually(
        () ->
            assertThat(browser.texts("#activity .type"))
                .containsExactly(
                    "a4", "a5", "a6", "a7", "a8", "a9", "buy", "zoom", "3 other types"));
    assertThat(users("a3", YESTERDAY)).isEqualTo("3");
    // The two users of a2 are among the three of a3, and pv has none on this day.
    assertThat(users("3 other types", YESTERDAY)).isEqualTo("3");
    assertThat(users("zoom", YESTERDAY)).isEqualTo("7");
    String estimate = users("zoom", CROWDED_DAY);
    assertThat(estimate).startsWith("≈");
    assertThat(Integer.parseInt(estimate.replaceAll("\\D", ""))).isBetween(8_600, 10_600);
  }

  @Test
  void aFailedLookUpLeavesNothingOfThePreviousUser() throws Exception {
    open("user=ann");
    browser.awaitText("#profile", "75.00");
    browser.awaitText("#timeline", "tea");
    browser.fill("[name=user_id]", "x".repeat(1_025) + "\n");
    browser.awaitText("#profile-card .notice", "at most");
    browser.awaitText("#events-card .notice", "at most");
    assertThat(browser.text("#profile-card, #events-card"))
        .doesNotContain("ann", "75.00", "tea", "as of");
  }

  @Test
  void anUnknownViewIsNotReplacedByAnother() throws Exception {
    open("view=user_profil&user=ann");
    browser.awaitText("#profile", "There is no view user_profil.", "by_category");
    assertThat(browser.texts("#profile .value, #timeline li")).isEmpty();
    assertThat(browser.evaluate("document.getElementById('view').value").asText()).isEmpty();
  }

  @Test
  void anIdWithStrayCharactersDoesNotPassForTheRealOne() throws Exception {
    open("user=ann%E2%80%8B");
    browser.awaitText("#who", "\"ann\\u{200b}\"");
    browser.fill("[name=user_id]", "ann \n");
    browser.awaitText("#who", "\"ann \"");
    browser.awaitText("#profile", "has no row for this key", "spaces");
    browser.click("#profile .absent a");
    browser.awaitText("#profile", "75.00");
  }

  @Test
  void valuesAreShownWhole() throws Exception {
    open("user=ann");
    eventually(
        () ->
            assertThat(browser.texts("#profile .value"))
                .containsExactlyInAnyOrder("30", "75.00", "0.99995", "9007199254740993"));
  }

  @Test
  void anIncompleteValueIsMarkedWithItsCause() throws Exception {
    try (Store store = Store.open(pipeline.settings)) {
      for (String measure :
          store.catalog().requirePipeline(pipeline.name).manifest().measures("by_category")) {
        store
            .revisions(pipeline.name, "by_category")
            .recordCoverage(
                measure,
                1,
                Long.MAX_VALUE,
                Instant.parse("2100-01-01T00:00:00Z").toEpochMilli(),
                true);
      }
    }
    open("view=by_category&user=wide&key=c001");
    browser.awaitText("#profile", "incomplete", "lacks some events until 2100-01-01");
    explain("stat:n");
    browser.awaitText("#explanation", "The value is incomplete", "until 2100-01-01");
  }

  @Test
  void aWrongTokenGetsAMessageAndCanBeCorrected() throws Exception {
    String token = "a-token-of-some-length";
    try (FootfallServer guarded = new FootfallServer(pipeline.settings, ANY_PORT, token)) {
      browser.open(guarded.url() + "/#user=ann");
      browser.awaitText("#sign-in", "needs its token");
      browser.fill("#token", "not-the-token\n");
      browser.awaitText("#token-problem", "refused that token");
      browser.fill("#token", "“" + token + "”\n");
      browser.awaitText("#token-problem", "curly quotes");
      browser.fill("#token", token + "\n");
      browser.awaitText("#profile", "75.00");
    }
  }

  @Test
  void onAPhoneTheFieldsAreUsableAndNothingOverflows() throws Exception {
    browser.setWidth(375);
    try {
      open("view=by_category&user=wide");
      browser.awaitText("main", "more follow", "GROUP BY", "other types", "The newest 50");
      assertThat(
              browser.evaluate(
                  "[...document.querySelectorAll('#keys input')].map(it => it.offsetWidth)"))
          .hasSize(2)
          .allMatch(width -> width.asInt() >= 200);
      assertThat(browser.evaluate("document.documentElement.scrollWidth").asInt())
          .isLessThanOrEqualTo(375);
    } finally {
      browser.setWidth(1280);
    }
  }

  /** Loads the page afresh, as a link from a colleague would. */
  private static void open(String fragment) throws Exception {
    browser.open("about:blank");
    browser.open(server.url() + "/#" + fragment);
  }

  private static void explain(String feature) {
    eventually(() -> browser.click("[aria-label='Explain " + feature + "']"));
  }

  /** Reads a figure from the chart's table. */
  private static String users(String type, LocalDate date) throws Exception {
    List<List<String>> rows =
        browser.texts("#activity tr").stream().map(row -> List.of(row.split("\t", -1))).toList();
    int column = rows.get(0).indexOf(type);
    return rows.stream()
        .filter(row -> row.contains(date.toString()))
        .findFirst()
        .orElseThrow()
        .get(column);
  }

  private static String midnight(LocalDate date) {
    return DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss")
        .format(date.atStartOfDay(ZONE).withZoneSameInstant(ZoneOffset.UTC));
  }

  private static List<String> events() {
    long now = System.currentTimeMillis();
    List<String> events = new ArrayList<>();
    String purchase = ",'product':'tea','price':2.50,'score':0.99995,'serial':9007199254740993";
    IntStream.range(0, 30).forEach(i -> events.add(event("ann", "buy", now - i, purchase)));
    IntStream.range(0, 188)
        .forEach(i -> events.add(event("wide", "pv", now - i, ",'category':'c%03d'".formatted(i))));
    crowd("buy", "early", 9, YESTERDAY).forEach(events::add);
    IntStream.rangeClosed(2, 9)
        .forEach(n -> crowd("a" + n, "u", n, YESTERDAY).forEach(events::add));
    crowd("zoom", "z", 7, YESTERDAY).forEach(events::add);
    crowd("zoom", "z", CROWD, CROWDED_DAY).forEach(events::add);
    return events;
  }

  private static Stream<String> crowd(String type, String prefix, int users, LocalDate date) {
    long time = date.atStartOfDay(ZONE).toInstant().toEpochMilli();
    return IntStream.range(0, users).mapToObj(i -> event(prefix + i, type, time, ""));
  }

  private static String event(String user, String type, long time, String fields) {
    return "{'user_id':'%s','event_type':'%s','event_time':%d%s}"
        .formatted(user, type, time, fields);
  }
}
