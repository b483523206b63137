package dev.footfall.sqlclient;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.job.FunctionJar;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.local.Installation;
import dev.footfall.local.JavaProcess;
import dev.footfall.local.LocalCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code footfall sql} against the local stack, and checks where each query runs. */
@Tag("slow")
class QueryPlacementIT {
  private static final String EVENTS =
      """
      {"user_id": "ann", "event_type": "buy", "event_time": "2024-03-01T10:00:00Z", "price": 5}
      {"user_id": "ann", "event_type": "buy", "event_time": "2024-03-01T11:00:00Z", "price": 7}
      {"user_id": "bob", "event_type": "buy", "event_time": "2024-03-01T12:00:00Z", "price": 9}
      """;

  /** The look-ups must not need the checkpoint folder, whose file system does not exist. */
  private static final String SCRIPT =
      """
      CREATE TEMPORARY FUNCTION shout AS 'Shout';
      SET 'pipeline.name' = '%1$s-scan';
      SELECT 'scan', shout(user_id), spent, PREDICT('%2$s', 1, 2, 3, spent) IS NOT NULL
        FROM user_profile WHERE spent < 10;
      SET 'pipeline.name' = '%1$s-lookup';
      SET 'execution.checkpointing.dir' = 'absent:///checkpoints';
      SET 'execution.checkpointing.interval' = '10 s';
      SELECT 'profile', shout(user_id), spent, PREDICT('%2$s', 1, 2, 3, spent) IS NOT NULL
        FROM user_profile WHERE user_id IN ('ann', 'eve');
      SET 'execution.runtime-mode' = 'batch';
      SELECT 'events', event_type, COUNT(*), MAX(price) FROM user_event_behavior
        WHERE user_id = 'ann' GROUP BY event_type ORDER BY 3;
      SHOW JOBS;
      """;

  @TempDir Path folder;

  @Test
  void lookupsRunInTheClientAndScansOnTheClusterWithNoUpload() throws Exception {
    try (TestPipeline shop = new TestPipeline(folder, Map.of())) {
      shop.define(
          "price DOUBLE",
          "CREATE VIEW user_profile AS SELECT user_id, SUM(price) AS spent FROM behavior GROUP BY user_id;");
      Path events = Files.writeString(folder.resolve("events.jsonl"), EVENTS);
      shop.run("run", "--sql=" + shop.sql, "--input=" + events);
      Path model = Installation.find().sqlFolder().resolve("models/risk.onnx");

      CommandResult result = sql(shop, SCRIPT.formatted(shop.name, model));

      assertThat(result.status()).as(result.out()).isZero();
      assertThat(result.out().replaceAll(" +", " "))
          .contains(
              "| scan | bob! | 9.0 | TRUE |",
              "| profile | ann! | 12.0 | TRUE |",
              "| events | buy | 2 | 7.0 |",
              shop.name + "-scan")
          .doesNotContain(shop.name + "-lookup");
      assertThat(LocalCluster.stack().home().resolve("jobmanager/tmp/jars"))
          .isDirectoryContaining(
              jar -> jar.toFile().length() == Installation.find().jobJar().toFile().length());
    }
  }

  private CommandResult sql(TestPipeline shop, String script) throws Exception {
    ProcessBuilder command =
        JavaProcess.footfall(
            "sql",
            "--file=" + Files.writeString(folder.resolve("script.sql"), script),
            "-Dfootfall.namespace=" + shop.settings.asMap().get("footfall.namespace"));
    command.environment().put("FOOTFALL_HOME", LocalCluster.stack().home().toString());
    command.environment().put("FOOTFALL_JARS", FunctionJar.build(folder).toString());
    return JavaProcess.run(command);
  }
}
