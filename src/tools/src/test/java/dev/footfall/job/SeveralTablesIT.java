package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.client.FootfallClient;
import dev.footfall.client.UserEvent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Follows one pipeline of three tables through the commands. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SeveralTablesIT {
  private static final long NOW = System.currentTimeMillis() / 1_000 * 1_000 - 60_000;
  private static final long LAST_WEEK = NOW - Duration.ofDays(7).toMillis();

  @TempDir static Path folder;
  private static ShopTables shop;
  private static TestPipeline pipeline;

  /** User 1 has an event in each table, with one time, and with one id where there is one. */
  @BeforeAll
  static void backfillAndStart() throws Exception {
    shop = new ShopTables(folder);
    pipeline = shop.pipeline;
    shop.define(false);
    Path orders =
        Files.writeString(
            folder.resolve("orders.csv"),
            "event_id,user_id,amount,event_time\nold,1,500," + LAST_WEEK + "\n");
    pipeline.run(
        "backfill",
        shop.sql,
        "--input=orders=" + orders,
        "--cut-over=" + Instant.ofEpochMilli(LAST_WEEK + 1_000));
    shop.expectOrder(1, 500, LAST_WEEK);
    shop.click(1, 1, NOW);
    shop.order(1, 1, 30, NOW);
    shop.send("orders", "e1,1,30," + NOW);
    shop.refund(1, NOW, 4L, 5L);
    shop.refund(2, NOW, 1L);
    shop.order(2, 3, 70, NOW);
    pipeline.run("run", shop.sql, "--detach", "--parallelism=1");
    shop.awaitExact();
    pipeline.awaitCheckpoint();
  }

  @AfterAll
  static void stop() throws Exception {
    shop.close();
  }

  @Test
  @Order(1)
  void aNewBranchIsFilledAndTheRestIsKept() throws Exception {
    shop.define(true);
    assertThat(pipeline.run("upgrade", shop.sql, "--wait").toString())
        .containsPattern("stat:clicks +kept")
        .containsPattern("stat:n +extended by new parts of the union, with its state kept");
    shop.awaitExact();
    assertThat(pipeline.run("verify").err()).contains("Nothing differs.");
    assertThat(pipeline.run("explain", "1", "net").out())
        .contains("4 events", "refunds", "521", "They agree.");
  }

  @Test
  @Order(2)
  void aUsersEventsAreThoseOfAllTables() {
    try (FootfallClient client = FootfallClient.connect(pipeline.settings.asMap())) {
      assertThat(client.events("1").page(10).items())
          .extracting(event -> event.table().orElseThrow())
          .containsExactlyInAnyOrder("clicks", "orders", "refunds", "orders")
          .endsWith("orders");
      assertThat(client.events("1").ofTable("refunds").page(10).items())
          .extracting(UserEvent::type)
          .containsExactly("refunds");
    }
    assertThat(pipeline.run("events", "1", "--table=orders", "--json").lines())
        .hasSize(2)
        .allMatch(line -> line.contains("\"meta:table\":\"orders\""));
  }

  @Test
  @Order(3)
  void aTrainingSetIsTheSameFromStoredEventsAndFromFiles() throws Exception {
    Path labels =
        Files.writeString(
            folder.resolve("labels.csv"),
            "user_id,as_of\n1,%s\n1,%s\n"
                .formatted(Instant.ofEpochMilli(NOW), Instant.ofEpochMilli(NOW + 1)));
    Path output = folder.resolve("train.csv");
    List<String> stored =
        List.of(
            "training-set",
            shop.sql,
            "--labels=" + labels,
            "--output=" + output,
            "--allow-incomplete");
    List<String> fromFiles = new ArrayList<>(stored);
    fromFiles.add(
        "--input=clicks="
            + Files.writeString(
                folder.resolve("clicks.json"),
                "{\"event_id\":\"e1\",\"user_id\":\"1\",\"event_type\":\"pv\",\"event_time\":"
                    + NOW
                    + "}"));
    fromFiles.add(
        "--input=orders="
            + Files.writeString(
                folder.resolve("orders.csv"), "e1,1,30," + NOW, StandardOpenOption.APPEND));
    assertThat(pipeline.attempt(fromFiles.toArray(String[]::new)).err())
        .contains("--input refunds=PATH");
    fromFiles.add(
        "--input=refunds="
            + Files.writeString(
                folder.resolve("refunds.json"),
                "{\"customer\":{\"id\":\"1\"},\"amounts\":[4,5],\"event_time\":" + NOW + "}"));

    for (List<String> command : List.of(stored, fromFiles)) {
      pipeline.run(command.toArray(String[]::new));
      assertThat(Files.readAllLines(output).stream().skip(1).map(line -> line.split(",", 3)[2]))
          .containsExactly("1,500,0,0,0,0", "5,521,1,1,4,4");
    }
  }

  @Test
  @Order(4)
  void theSqlClientReadsEveryTable() throws Exception {
    Path script =
        Files.writeString(
            folder.resolve("query.sql"),
            """
        SET 'footfall.scan.bounded' = 'true';
        CREATE VIEW money AS SELECT user_id, SUM(amount) + 70000 AS total FROM (
          SELECT CAST(user_id AS STRING) AS user_id, amount FROM orders
          UNION ALL SELECT user_id, part FROM refunds CROSS JOIN UNNEST(amounts) AS part)
        GROUP BY user_id;
        SELECT total FROM money WHERE user_id = '1';
        SELECT CONCAT('stored ', `meta:table`) FROM user_event_behavior WHERE user_id = '2';
        SELECT amount + 80000 FROM `orders$stored` WHERE user_id = 3;
        CALL sys.publish('money', 'user_profile');
        """);

    assertThat(pipeline.runScript(script))
        .contains("70539", "stored refunds", "80070")
        .doesNotContain("ERROR");
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(pipeline.export("user_profile").get("1").path("stat:total").asLong())
                    .isEqualTo(70_539));
    pipeline.run("stop", "--pipeline=sql-money");
  }

  @Test
  @Order(5)
  void eachTableHasItsOwnDeadLetters() {
    shop.send("orders", "e9,1,many," + NOW);
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(
                        pipeline
                            .run(
                                "dead-letters",
                                "--pipeline=" + pipeline.name,
                                "--reason=wrong_type",
                                "--json")
                            .out())
                    .contains("\"table\":\"orders\"", "many"));
    assertThat(pipeline.run("dead-letters", "--pipeline=" + pipeline.name, "--table=clicks").err())
        .contains("no dead letters");
  }

  @Test
  @Order(6)
  void anErasureCoversEveryTable() {
    pipeline.run("erase", "1", "--yes");
    shop.forget(1);
    shop.awaitExact();
    assertThat(pipeline.run("events", "1").out()).isEmpty();
  }
}
