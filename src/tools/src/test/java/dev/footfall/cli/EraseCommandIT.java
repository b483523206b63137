package dev.footfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.local.LocalCluster;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class EraseCommandIT {
  @Test
  void withKafkaDownItErasesAndWarnsOnce(@TempDir Path folder) throws Exception {
    TestPipeline pipeline = new TestPipeline(folder, Map.of());
    pipeline.define(
        "price DOUBLE",
        "CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n FROM behavior GROUP BY user_id;");
    Path events =
        Files.writeString(
            folder.resolve("events.jsonl"),
            "{\"user_id\":\"7\",\"event_type\":\"pv\",\"event_time\":\"2024-03-10\"}\n");
    pipeline.run("run", "--sql=" + pipeline.sql, "--input=" + events);

    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Settings down =
          pipeline.settings.with(
              Map.of(
                  "kafka.bootstrap.servers",
                  "127.0.0.1:" + silent.getLocalPort(),
                  "kafka.request.timeout.ms",
                  "1000"));
      CommandResult result = LocalCluster.run(down, "erase", "7", "--yes");

      assertThat(result.status()).isZero();
      assertThat(result.err()).contains("Erased 7").containsOnlyOnce("in another namespace");
    }
  }
}
