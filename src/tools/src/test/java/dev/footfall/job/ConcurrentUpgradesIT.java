package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.local.CommandResult;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class ConcurrentUpgradesIT {
  private static final String VIEW =
      "CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n%s FROM behavior GROUP BY user_id;";
  private static final String BUY =
      "{'user_id':'u','event_type':'buy','event_time':'2024-03-19','price':35}";

  @Test
  void oneWinsAndTheOtherWaitsOrIsRefused(@TempDir Path folder) throws Exception {
    ExecutorService terminals = Executors.newFixedThreadPool(2);
    try (TestPipeline pipeline =
        new TestPipeline(folder, Map.of("execution.checkpointing.interval", "1 s"))) {
      String sql = "--sql=" + pipeline.sql;
      pipeline.define("price INT", VIEW.formatted(""));
      pipeline.run("run", sql, "--detach", "--parallelism=1");
      pipeline.produce(0, BUY);
      await()
          .atMost(Duration.ofSeconds(60))
          .until(() -> !pipeline.export("user_profile").isEmpty());

      pipeline.define("price INT", VIEW.formatted(", SUM(price) AS spend"));
      Callable<CommandResult> upgrade = () -> pipeline.attempt("upgrade", sql);
      List<CommandResult> results = new ArrayList<>();
      for (Future<CommandResult> result : terminals.invokeAll(List.of(upgrade, upgrade))) {
        results.add(result.get());
      }

      assertThat(results).anyMatch(result -> result.status() == 0);
      assertThat(results)
          .filteredOn(result -> result.status() != 0)
          .allSatisfy(
              loser ->
                  assertThat(loser.err())
                      .contains("is being changed by", "process " + ProcessHandle.current().pid()));
      pipeline.produce(0, BUY);
      await()
          .atMost(Duration.ofSeconds(60))
          .untilAsserted(
              () ->
                  assertThat(pipeline.run("get", "u", "--json").out())
                      .contains("\"stat:n\":2,\"stat:spend\":70"));
    } finally {
      terminals.shutdownNow();
    }
  }
}
