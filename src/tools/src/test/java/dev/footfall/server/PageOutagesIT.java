package dev.footfall.server;

import static dev.footfall.server.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.cli.Main;
import dev.footfall.faults.ServerFaults;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.Service;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

/**
 * Ends and freezes real servers under an open page, which is never reloaded. Values count as stale
 * only after an hour here, so the page cannot rely on that to notice an outage.
 */
@Tag("long")
@EnabledIf(
    value = "dev.footfall.server.Browser#isInstalled",
    disabledReason = "chromedriver is not on PATH")
class PageOutagesIT {
  private static final String AGE = "\\d+ (s|min) ago";

  private static TestPipeline pipeline;
  private static Process serve;
  private static Browser browser;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    pipeline =
        new TestPipeline(
            folder,
            Map.of(
                "execution.checkpointing.interval", "1 s",
                "footfall.table.regions", "1",
                "footfall.client.stale-after", "1h"));
    pipeline.define(
        "product STRING",
        "CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n FROM behavior GROUP BY user_id;");
    pipeline.run("run", "--sql=" + pipeline.sql, "--detach");
    pipeline.produce(0, "{'user_id':'ann','event_type':'pv','event_time':'2024-03-09'}");
    Path log = folder.resolve("serve.log");
    serve = startServe(folder.resolve("settings.yaml"), log);
    browser = new Browser(folder.resolve("browser"));
    eventually(() -> assertThat(log).content().contains(" until Ctrl-C"));
    browser.open(
        StringUtils.substringBetween(Files.readString(log), "Serving at ", " ") + "/#user=ann");
    awaitHealth();
  }

  @AfterEach
  void recover() throws Exception {
    ServerFaults.restore();
    awaitHealth();
  }

  @AfterAll
  static void stop() throws Exception {
    try (AutoCloseable job = pipeline) {
      serve.destroyForcibly();
      browser.close();
    }
  }

  @Test
  void aFrozenKafkaMakesThePipelineStale() throws Exception {
    ServerFaults.freeze(Service.KAFKA);
    awaitPipeline("Stale", "Kafka at ");
    browser.awaitText("#profile", "may lack recent events");
    browser.click("#profile .why");
    browser.awaitText("#explanation", "may lack recent events");
    browser.click("#explain form button");
  }

  @Test
  void aFrozenJobManagerMakesThePipelineUnknown() throws Exception {
    ServerFaults.freeze(Service.JOBMANAGER);
    awaitPipeline("Unknown", "Flink does not answer");
  }

  @Test
  void aFrozenTaskManagerMakesThePipelineUnknown() throws Exception {
    ServerFaults.freeze(Service.TASKMANAGER);
    awaitPipeline("Unknown", "A TaskManager may be stuck");
  }

  @Test
  void aFrozenServerMakesEverythingOld() throws Exception {
    ServerFaults.freeze(serve.pid());
    awaitPipeline("Unknown", "The server does not answer");
    awaitOldSections("The server does not answer");
  }

  @Test
  void anEndedHbaseMakesEverythingOld() {
    ServerFaults.kill(Service.HBASE);
    awaitPipeline("Unknown", "Check that HBase is running");
    awaitOldSections("HBase");
  }

  private static void awaitPipeline(String status, String cause) {
    eventually(
        () ->
            assertThat(browser.text("#pipelines-card"))
                .contains(status, cause)
                .containsPattern("Confirmed up to " + AGE)
                .containsPattern("Lag\\s+–\\s+not known")
                .doesNotContain("Running"));
  }

  private static void awaitOldSections(String cause) {
    for (String section : List.of("#profile-card", "#events-card", "#activity-card")) {
      eventually(
          () ->
              assertThat(browser.text(section + ".old .notice"))
                  .containsPattern("last read " + AGE)
                  .contains(cause));
    }
    eventually(() -> assertThat(browser.texts("#counted")).isEmpty());
  }

  private static void awaitHealth() {
    eventually(
        () -> assertThat(browser.text("#pipelines")).containsPattern("(?s)Running.*Lag\\s+0\\s"));
    eventually(
        () -> {
          assertThat(browser.texts("#profile .value")).containsExactly("1");
          assertThat(browser.text("#activity")).contains("pv");
          assertThat(browser.texts(".notice, #profile .warning")).isEmpty();
        });
  }

  /** Runs {@code footfall serve} as a process of its own, so that it can be frozen. */
  private static Process startServe(Path config, Path log) throws Exception {
    new ObjectMapper().writeValue(config.toFile(), pipeline.settings.asMap());
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of(Main.class.getName(), "serve", "--port=0", "--config=" + config));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    builder.environment().remove("FOOTFALL_TOKEN");
    return builder.start();
  }
}
