package dev.footfall.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.job.FootfallJob;
import dev.footfall.job.TestPipeline;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ClusterJobIT {
  @Test
  void theStateOfAJobThatHasJustEndedIsItsLastCheckpoint(@TempDir Path folder) throws Exception {
    Map<String, String> often =
        Map.of(
            "execution.checkpointing.interval", "500 ms",
            "execution.checkpointing.min-pause", "100 ms");
    try (TestPipeline pipeline = new TestPipeline(folder, often);
        FlinkCluster flink = new FlinkCluster(pipeline.settings)) {
      pipeline.define(
          "price INT",
          "CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n FROM behavior GROUP BY user_id;");
      pipeline.run("run", "--sql=" + pipeline.sql, "--detach");
      ClusterJob job = flink.find(FootfallJob.name(pipeline.name)).orElseThrow();
      job.awaitCheckpoint();
      // Flink's cache reports this checkpoint for three seconds, even after the next checkpoint has
      // deleted it.
      Path cached = latestState(job);
      await().atMost(Duration.ofMinutes(1)).until(() -> Files.notExists(cached));

      job.cancel();

      assertThat(latestState(job)).isDirectory();
    }
  }

  private static Path latestState(ClusterJob job) {
    return Path.of(URI.create(job.latestState().orElseThrow()));
  }
}
