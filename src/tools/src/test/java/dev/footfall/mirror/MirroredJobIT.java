package dev.footfall.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.client.FootfallClient;
import dev.footfall.job.TestPipeline;
import dev.footfall.store.Store;
import dev.footfall.store.mirror.Gate;
import dev.footfall.store.mirror.MirrorKeys;
import dev.footfall.testing.TestRedis;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows a mirror through the life of a real job. */
@Tag("long")
class MirroredJobIT {
  private static final String VIEW =
      "CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS visits%s FROM behavior GROUP BY user_id;";

  @Test
  void aRescaleKeepsTheCopyAndANewFeatureReplacesIt(@TempDir Path folder) throws Exception {
    try (TestRedis redis = TestRedis.start();
        TestPipeline pipeline =
            new TestPipeline(
                folder,
                Map.of(
                    "footfall.mirror.url", redis.url(),
                    "footfall.mirror.views", "user_profile",
                    "footfall.mirror.timeout", "10s",
                    "footfall.client.timeout", "30s",
                    "footfall.table.regions", "1",
                    "execution.checkpointing.interval", "500 ms",
                    "parallelism.default", "1"))) {
      String sql = "--sql=" + pipeline.sql;
      pipeline.define("item STRING", VIEW.formatted(""));
      assertThat(pipeline.attempt("run", sql, "--detach", "-Dfootfall.mirror.views=users").err())
          .contains("footfall.mirror.views names users, but the stored views are user_profile");

      pipeline.run("run", sql, "--detach");
      String event = "{'user_id':'ann','event_type':'pv','event_time':'%s','item':'hat'}";
      pipeline.produce(0, event.formatted(Instant.now()));
      pipeline.awaitValue("ann", "visits", 1);
      long first = completeGeneration(pipeline, redis);

      pipeline.run("upgrade", sql, "--parallelism=2");
      assertThat(completeGeneration(pipeline, redis)).isEqualTo(first);

      pipeline.define("item STRING", VIEW.formatted(", MAX(item) AS item"));
      pipeline.run("upgrade", sql, "--wait");
      assertThat(completeGeneration(pipeline, redis)).isNotEqualTo(first);
      // Only the mirror has the right count after this.
      pipeline.overwrite("user_profile", "ann", "stat:visits", Bytes.toBytes(99L));
      try (FootfallClient client = FootfallClient.connect(pipeline.settings.asMap())) {
        await()
            .atMost(Duration.ofMinutes(1))
            .untilAsserted(
                () -> {
                  var ann = client.profiles("user_profile").get("ann");
                  assertThat(ann.get("visits")).isEqualTo(1L);
                  assertThat(ann.get("item")).isEqualTo("hat");
                });
      }
    }
  }

  private static long completeGeneration(TestPipeline pipeline, TestRedis redis) {
    try (Store store = Store.open(pipeline.settings)) {
      return await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .until(
              () -> {
                var view = store.catalog().mirrors().of("user_profile").orElseThrow();
                byte[] key = new MirrorKeys(view, pipeline.name).gate(0);
                return Objects.requireNonNull(Gate.decode(redis.call(at -> at.get(key))));
              },
              Gate::complete)
          .generation();
    }
  }
}
