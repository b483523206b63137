package dev.footfall.example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.footfall.client.FootfallClient;
import dev.footfall.client.ProfileRow;
import dev.footfall.client.Profiles;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Reads the demo's data as a user's service would, with only the client as a dependency. */
class DemoProfileTest {
  @Test
  void itReadsProfilesAndEventsWithNoFlink() {
    try (FootfallClient client =
        FootfallClient.connect(Map.of("hbase.zookeeper.quorum", System.getProperty("zookeeper")))) {
      Profiles profiles =
          client.profiles().select("pv_cnt_7d", "model:risk_score").within(Duration.ofSeconds(20));
      List<ProfileRow> rows = profiles.getAll(List.of("1", "nobody"));

      assertTrue(rows.get(0).getLong("pv_cnt_7d", 0) > 0);
      assertTrue(rows.get(0).toJson().contains("\"model:risk_score\":"));
      assertEquals(0L, rows.get(1).get("pv_cnt_7d"));
      assertFalse(rows.get(1).asOf().isPresent());
      assertEquals(5, client.events("1").within(Duration.ofSeconds(20)).page(5).items().size());
    }
    assertThrows(
        ClassNotFoundException.class, () -> Class.forName("org.apache.flink.api.common.JobID"));
  }
}
