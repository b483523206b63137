package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Heartbeat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests that the live job and a training set give the same features and scores, before and after a
 * model is replaced.
 */
@Tag("slow")
class ModelsIT {
  private static final Path MODELS = Path.of("../sql/src/test/resources/models");

  @TempDir Path folder;

  @Test
  void liveProfilesEqualTheTrainingSetsRows() throws Exception {
    try (TestPipeline pipeline =
            new TestPipeline(folder, Map.of("execution.checkpointing.interval", "1 s"));
        ShopEventSender shop = new ShopEventSender(pipeline)) {
      Path model = Files.copy(MODELS.resolve("zipmap.onnx"), folder.resolve("model.onnx"));
      pipeline.define(
          "price DOUBLE",
          """
          CREATE VIEW user_profile AS
          WITH f AS (
            SELECT user_id, COUNT(*) FILTER (WHERE event_time >= AGO('7d', '1h')) AS n, AVG(price / 50) FILTER (WHERE event_time >= AGO('30d', '1d')) AS price
            FROM behavior GROUP BY user_id)
          SELECT *, PREDICT('model.onnx', n, price) AS `model:score` FROM f;
          """);
      pipeline.run("run", "--sql=" + pipeline.sql, "--detach");
      shop.sendHistory(1_500);
      shop.open();
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> pipeline.export("user_profile").size() > 500);
      int sent = Files.readAllLines(shop.pause(folder.resolve("events.jsonl"))).size();
      try (Store store = Store.open(pipeline.settings)) {
        await()
            .atMost(Duration.ofMinutes(1))
            .until(
                () ->
                    store.catalog().heartbeats(pipeline.name).stream()
                            .mapToLong(Heartbeat::offset)
                            .sum()
                        == sent);
      }
      Map<String, JsonNode> before = assertNoSkew(pipeline);

      Files.copy(MODELS.resolve("boosted.onnx"), model, StandardCopyOption.REPLACE_EXISTING);
      assertThat(pipeline.run("upgrade", "--sql=" + pipeline.sql, "--wait").out())
          .doesNotContain("history");
      Map<String, JsonNode> after =
          assertNoSkew(pipeline, "--input=" + folder.resolve("events.jsonl"));

      assertThat(after.keySet()).isEqualTo(before.keySet());
      assertThat(after.values()).anyMatch(row -> row.get("stat:price").isNull());
      after.forEach(
          (user, row) ->
              assertThat(row.get("meta:hash:model:score"))
                  .isNotEqualTo(before.get(user).get("meta:hash:model:score")));
      Files.delete(model);
      assertThat(pipeline.run("explain", "u1", "score").out()).contains("They agree.");
    }
  }

  private Map<String, JsonNode> assertNoSkew(TestPipeline pipeline, String... options)
      throws IOException {
    Map<String, JsonNode> live = pipeline.export("user_profile");
    Path labels =
        Files.write(
            folder.resolve("labels.jsonl"),
            live.values().stream()
                .map(
                    row ->
                        "{\"user_id\":%s,\"as_of\":%s}"
                            .formatted(row.get("user_id"), row.get("meta:as_of")))
                .toList());
    Path output = folder.resolve("set.jsonl");
    pipeline.run(
        Stream.concat(
                Stream.of(
                    "training-set",
                    "--sql=" + pipeline.sql,
                    "--labels=" + labels,
                    "--output=" + output),
                Stream.of(options))
            .toArray(String[]::new));

    assertThat(
            Files.readAllLines(output).stream()
                .map(line -> TestPipeline.json(line.replace("\"as_of\"", "\"meta:as_of\""))))
        .containsExactlyElementsOf(live.values())
        .allMatch(row -> row.get("model:score").isDouble());
    return live;
  }
}
