package dev.footfall.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.job.ShopTables;
import dev.footfall.local.Service;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class SeveralTopicsFaultsIT {
  private static final int USERS = 50;
  private static final int BACKLOG = 20_000;

  /** Clicks are live, refunds are quiet, and orders have a backlog and stay a day behind. */
  @Test
  void theValuesAreExactAfterAKill(@TempDir Path folder) throws Exception {
    Random random = new Random(19);
    long day = Duration.ofDays(1).toMillis();
    try (ShopTables shop = new ShopTables(folder)) {
      shop.define(true);
      long began = System.currentTimeMillis();
      shop.refund(7, began - 3 * day, 5L, 6L);
      for (int id = 0; id < BACKLOG; id++) {
        shop.order(id, id % USERS, random.nextInt(100), began - day - BACKLOG + id);
      }
      shop.pipeline.run("run", shop.sql, "--detach", "--parallelism=2");
      try {
        for (int id = 0; id < 3_000; id++) {
          shop.click(id, id % USERS, System.currentTimeMillis());
          shop.order(
              BACKLOG + id,
              random.nextInt(USERS),
              random.nextInt(100),
              System.currentTimeMillis() - day);
          if (id == 1_000) {
            shop.pipeline.awaitCheckpoint();
          } else if (id == 2_000) {
            ServerFaults.kill(Service.TASKMANAGER);
          }
          Thread.sleep(1);
        }
      } finally {
        ServerFaults.restore();
      }
      shop.awaitExact();

      // Flink's REST API refreshes a job's metrics only now and then.
      await()
          .atMost(Duration.ofMinutes(1))
          .pollInterval(Duration.ofSeconds(1))
          .untilAsserted(
              () ->
                  assertThat(shop.pipeline.run("status", "--json").out())
                      .contains("\"orders\":{\"read\":23000,\"accepted\":23000,\"duplicate\":0"));
      assertThat(shop.pipeline.run("verify", "--all").err()).contains("Nothing differs.");
    }
  }
}
