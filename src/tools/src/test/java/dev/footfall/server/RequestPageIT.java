package dev.footfall.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.local.Installation;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

/** Tries the demo's request view on the web page. */
@Tag("slow")
@EnabledIf(
    value = "dev.footfall.server.Browser#isInstalled",
    disabledReason = "chromedriver is not on PATH")
class RequestPageIT {
  private static final Path SQL = Installation.find().sqlFolder().toAbsolutePath();

  private static TestPipeline pipeline;
  private static FootfallServer server;
  private static Browser browser;
  private static List<JsonNode> events;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    pipeline =
        new TestPipeline(
            folder, Map.of("footfall.table.regions", "1", "footfall.client.timeout", "20s"));
    Files.writeString(
        pipeline.sql,
        "SET 'pipeline.name' = '%s';\n".formatted(pipeline.name)
            + Files.readString(SQL.resolve("demo.sql"))
                .replace("user_behavior", pipeline.name)
                .replace("'models/", "'" + SQL + "/models/"));
    List<String> lines =
        CommandResult.of("generate", "--events=1500", "--users=50", "--days=5").lines();
    events = lines.stream().map(TestPipeline::json).toList();
    Path input = Files.write(folder.resolve("events.jsonl"), lines);
    pipeline.run("run", "--sql=" + pipeline.sql, "--input=" + input);
    server = new FootfallServer(pipeline.settings, new InetSocketAddress("127.0.0.1", 0), null);
    browser = new Browser(folder.resolve("browser"));
  }

  @AfterAll
  static void stop() throws Exception {
    try (AutoCloseable job = pipeline;
        AutoCloseable http = server) {
      browser.close();
    }
  }

  @Test
  void aUsersProductsAreRankedWithNoTyping() throws Exception {
    open("1");
    browser.click("#ranking .more");
    browser.awaitText("#ranking", "All ");

    assertThat(column("first")).containsExactlyInAnyOrderElementsOf(productsOf("1"));
    assertThat(column("last")).map(Double::valueOf).isSortedAccordingTo(Comparator.reverseOrder());

    browser.click("#ranking [value=product_views]");
    browser.click("#ranking [value=product_views]");
    assertThat(browser.texts("#ranking td:nth-child(5)")).map(Long::valueOf).isSorted();

    browser.fill("#keys input", "2\n");
    browser.awaitText("#ranking", "The first 10 of %d rows".formatted(productsOf("2").size()));
  }

  @Test
  void typedRowsStayTextAndAnInputThatCannotBeReadIsMarked() throws Exception {
    open("1");
    String damaged =
        productsOf("3").stream()
            .filter(id -> !productsOf("1").contains(id))
            .findFirst()
            .orElseThrow();
    pipeline.overwrite("product_profile", damaged, "stat:pv_cnt_30d", new byte[3]);
    browser.click("#row-source option:last-child");

    sendRows("[{");
    browser.awaitText("#request-problem", "Write the rows as JSON");
    sendRows("[{\"colour\": 1}]");
    browser.awaitText("#request-card .notice", "colour");
    sendRows("[{\"product_id\": \"<i>new</i>\"}, {\"product_id\": \"%s\"}]".formatted(damaged));
    browser.awaitText("#ranking", "<i>new</i>", "product_profile is unreadable: stat:pv_cnt_30d");
    assertThat(browser.texts("#ranking td:first-child"))
        .filteredOn(cell -> cell.contains("unreadable"))
        .singleElement()
        .asString()
        .startsWith(damaged);
    assertThat(browser.text("#request-problem")).isEmpty();
  }

  @Test
  void aViewWithOneKeyColumnGivesItsFirstRows() throws Exception {
    open("1");
    browser.click("#row-source [value=product_profile]");
    browser.click("#request button");

    browser.awaitText("#ranking", "The first 10 of 500 rows. The view has more rows");
  }

  private static void open(String user) throws Exception {
    browser.open("about:blank");
    browser.open(server.url() + "/#user=" + user);
    browser.awaitText("#ranking", "The first 10 of %d rows".formatted(productsOf(user).size()));
  }

  private static void sendRows(String json) throws Exception {
    browser.fill("#typed-rows", json);
    browser.click("#request button");
  }

  /** Returns the values of the first or the last column, without their tags. */
  private static List<String> column(String which) throws Exception {
    return browser.texts("#ranking td:%s-child".formatted(which)).stream()
        .map(cell -> cell.replaceAll("(stale|incomplete)+$", ""))
        .toList();
  }

  private static List<String> productsOf(String user) {
    return events.stream()
        .filter(event -> event.get("user_id").asText().equals(user))
        .map(event -> event.get("product_id").asText())
        .distinct()
        .toList();
  }
}
