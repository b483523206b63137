package dev.footfall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.admin.Installer;
import dev.footfall.feature.Definitions;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Tests that {@code plan --preflight} refuses, beside the old job, what the new job would. */
@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PlanCommandIT {
  private static final Duration TIMEOUT = Duration.ofSeconds(90);

  private Path folder;
  private TestPipeline pipeline;
  private String running;

  @BeforeAll
  void startJob(@TempDir Path temporary) throws IOException {
    folder = temporary;
    pipeline = new TestPipeline(folder, Map.of("execution.checkpointing.interval", "1 s"));
    pipeline.define(
        "price INT",
        "CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n FROM behavior GROUP BY user_id;");
    running = Files.readString(pipeline.sql);
    pipeline.run("run", "--sql=" + pipeline.sql, "--detach", "--parallelism=1");
    buy();
    try (Store store = Store.open(pipeline.settings)) {
      await()
          .atMost(TIMEOUT)
          .until(
              () ->
                  store.catalog().heartbeats(pipeline.name).stream()
                      .anyMatch(heartbeat -> heartbeat.offset() > 0));
    }
  }

  @AfterAll
  void stopJob() throws Exception {
    pipeline.close();
  }

  @Test
  void aNewFeaturePassesAndIsNotInstalled() throws IOException {
    String edited = running.replace("AS n", "AS n, SUM(price) AS total");

    for (int attempt = 0; attempt < 2; attempt++) {
      CommandResult result = plan(edited, "--preflight");
      assertThat(result.status()).as(result.err()).isZero();
      assertThat(result.out()).containsPattern("stat:total +added");
    }
  }

  @Test
  void aDryRunCreatesNoTopicOrTable() throws IOException {
    String edited =
        running.replace("'topic' = '", "'topic' = 'unmade_")
            + "CREATE VIEW unmade AS SELECT price, COUNT(*) AS n FROM behavior GROUP BY price;";
    CommandResult result = plan(edited, "--preflight", "--dry-run");
    assertThat(result.status()).as(result.err()).isZero();
    try (Store store = Store.open(pipeline.settings);
        Topics topics = new Topics(pipeline.settings)) {
      assertThat(store.exists(pipeline.table("unmade"))).isFalse();
      assertThat(topics.id("unmade_" + pipeline.name)).isEmpty();
    }
  }

  @Test
  void aViewWhoseTableWasDeletedMayHaveAnotherKey() throws IOException {
    String other = runningAs("again").replace("user_profile", "again");
    Definitions byPrice = DefinitionCompiler.compile(write(keyedByPrice(other)));
    try (Store store = Store.open(pipeline.settings)) {
      new Installer(store).install(DefinitionCompiler.compile(write(other)));
      store.connection().getAdmin().disableTable(pipeline.table("again")).join();
      store.connection().getAdmin().deleteTable(pipeline.table("again")).join();

      new Installer(store).createTables(byPrice, Set.of());
      new Installer(store).install(byPrice);
      assertThat(store.catalog().view("again").keys().get(0).name()).isEqualTo("price");
    }
  }

  @Test
  void aNewKeyOrTimeZoneIsRefused() throws IOException {
    String newKey = keyedByPrice(running);

    assertRefused(plan(newKey, "--preflight", "--accept-loss"), "The key of user_profile changes");
    assertRefused(
        plan(running.replace("Asia/Shanghai", "UTC"), "--preflight"), "The time zone changes");
  }

  @Test
  void aColumnThatRejectsStoredEventsNeedsAcceptLoss() throws IOException {
    String edited = running.replace("price INT", "price INT, city INT");

    assertThat(plan(edited).status()).isZero();
    assertRefused(plan(edited, "--preflight"), "cannot read 1 of the stored events");
    assertThat(plan(edited, "--preflight", "--accept-loss").status()).isZero();
    assertThat(plan(edited, "--accept-loss").err()).contains("go with --preflight");
  }

  @Test
  void theFileAndTheQualifiersOfAnotherPipelineAreRefused() throws IOException {
    String other = runningAs("neighbour").replace("AS n", "AS theirs");
    try (Store store = Store.open(pipeline.settings)) {
      new Installer(store).install(DefinitionCompiler.compile(write(other)));
    }

    assertRefused(
        plan(other, "--preflight", "--pipeline=" + pipeline.name),
        "The state belongs to the pipeline '" + pipeline.name + "'");
    assertRefused(plan(running.replace("AS n", "AS theirs"), "--preflight"), "neighbour");
  }

  /** Runs last, because it stops the job. */
  @Test
  @Order(Integer.MAX_VALUE)
  void aMoveToAnotherTopicIsRefusedWhileTheOldOneHasUnreadRecords() throws IOException {
    String moved = running.replace("'topic' = '", "'topic' = 'next_");
    CommandResult allRead = plan(moved, "--preflight");
    assertThat(allRead.status()).as(allRead.err()).isZero();

    String savepoint = pipeline.run("stop", "--pipeline=" + pipeline.name).out().strip();
    buy();

    String unread = "has records that the pipeline has not read";
    assertRefused(plan(moved, "--preflight"), unread);
    assertRefused(plan(moved, "--preflight", "--from=" + savepoint), unread);
  }

  private void buy() {
    pipeline.produce(
        0,
        "{'user_id':'ann','event_type':'buy','event_time':'%s','price':3,'city':'Oslo'}"
            .formatted(Instant.now()));
  }

  private CommandResult plan(String definitions, String... options) throws IOException {
    return pipeline.attempt(
        Stream.concat(Stream.of("plan", "--sql=" + write(definitions)), Stream.of(options))
            .toArray(String[]::new));
  }

  /** Returns the running definitions under another pipeline's name. */
  private String runningAs(String name) {
    return running.replace("'pipeline.name' = '" + pipeline.name, "'pipeline.name' = '" + name);
  }

  private static String keyedByPrice(String definitions) {
    return definitions.replace("SELECT user_id", "SELECT price").replace("BY user_id", "BY price");
  }

  private Path write(String definitions) throws IOException {
    return Files.writeString(folder.resolve("edited.sql"), definitions);
  }

  private static void assertRefused(CommandResult result, String reason) {
    assertThat(result.err()).contains(reason);
    assertThat(result.status()).isEqualTo(1);
  }
}
