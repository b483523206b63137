package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.local.CommandResult;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class VerifyIT {
  @Test
  void itRaisesNoAlarmUnderTrafficAndNamesAndMendsWhatWasAlteredByHand(@TempDir Path folder)
      throws Exception {
    try (TestPipeline pipeline =
            new TestPipeline(folder, Map.of("execution.checkpointing.interval", "2 s"));
        SteadyShop shop = new SteadyShop(pipeline)) {
      pipeline.define(
          "product_id STRING, price INT",
          """
          CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS ever,
            SUM(price) FILTER (WHERE event_time >= AGO('7d', '1d')) AS week,
            APPROX_COUNT_DISTINCT(product_id) AS products
          FROM behavior GROUP BY user_id;
          CREATE VIEW by_product AS SELECT product_id, COUNT(*) AS n FROM behavior GROUP BY product_id;
          """);
      pipeline.run("run", "--sql=" + pipeline.sql, "--detach");
      shop.sendHistory(3_000);
      pipeline.produce(
          0,
          "{'user_id':'1','event_type':'buy','event_time':'2024-03-19 12:00','price':7,'product_id':'hat'}");
      shop.open();
      await()
          .atMost(Duration.ofSeconds(60))
          .until(() -> pipeline.export("by_product").containsKey("hat"));

      assertThat(pipeline.run("verify").err())
          .contains(
              "stat:products, since it is approximate",
              "Not checked: by_product",
              "Nothing differs");

      pipeline.overwrite("user_profile", "1", "stat:week", Bytes.toBytes(8));
      pipeline.overwrite("user_profile", "ghost", "stat:ever", Bytes.toBytes("three"));
      pipeline.overwrite("user_profile", "ghost", "meta:as_of", Bytes.toBytes(SteadyShop.NOON));
      pipeline.overwrite("by_product", "hat", "stat:n", new byte[0]);
      try (Connection hbase = pipeline.hbase();
          Table index = hbase.getTable(pipeline.table("user_event_index"))) {
        index.delete(new Delete(Bytes.toBytes("cbuy\0\1" + "202403191")));
        index.put(
            new Put(Bytes.toBytes("cbuy\0\1" + "202403181"))
                .addColumn(Bytes.toBytes("cf"), Bytes.toBytes("seen"), Bytes.toBytes(true)));
      }

      CommandResult sample = pipeline.attempt("verify", "--json");
      assertThat(sample.status()).isEqualTo(1);
      assertThat(sample.out().replace('"', '\'').lines())
          .hasSize(3)
          .contains(
              "{'view':'user_profile','key':['1'],'qualifier':'stat:week','kind':'mismatched','stored':8,'expected':7}");
      CommandResult repaired = pipeline.run("verify", "--all", "--repair");
      assertThat(repaired.lines().stream().filter(line -> !line.startsWith(" ")))
          .containsExactly(
              "The index: 0 mismatched, 1 missing, 1 extra",
              "by_product stat:n: 0 mismatched, 1 missing, 0 extra",
              "user_profile stat:ever: 0 mismatched, 0 missing, 1 extra",
              "user_profile stat:week: 1 mismatched, 0 missing, 0 extra");
      assertThat(pipeline.export("user_profile").get("1").get("stat:week").asInt()).isEqualTo(7);
      assertThat(pipeline.run("users", "--type=buy", "--date=2024-03-19").lines()).contains("1");
    }
  }
}
