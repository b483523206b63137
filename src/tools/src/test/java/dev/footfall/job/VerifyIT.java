package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.local.CommandResult;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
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
  private static final LocalDate DATE = ShopEventSender.YESTERDAY;

  @Test
  void findsNothingUnderTrafficButFindsAndRepairsRowsAlteredByHand(@TempDir Path folder)
      throws Exception {
    try (TestPipeline pipeline =
            new TestPipeline(folder, Map.of("execution.checkpointing.interval", "2 s"));
        ShopEventSender shop = new ShopEventSender(pipeline)) {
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
          event("stale", "10:00", "5"),
          event("stale", "11:00", "6"),
          event("gone", "10:00", "null"),
          event("timeless", "10:00", "null"),
          "{'user_id':'1','event_type':'buy','event_time':'"
              + DATE
              + " 12:00','price':7,'product_id':'hat'}");
      shop.open();
      await()
          .atMost(Duration.ofSeconds(60))
          .until(() -> pipeline.export("by_product").containsKey("hat"));

      assertThat(pipeline.run("verify").err())
          .contains(
              "stat:products, since it is approximate",
              "Not checked: by_product",
              "Nothing differs");

      damage(pipeline);
      CommandResult sample = pipeline.attempt("verify", "--json");
      assertThat(sample.status()).isEqualTo(1);
      assertThat(sample.out().replace('"', '\'').lines())
          .hasSize(8)
          .contains(
              "{'view':'user_profile','key':['stale'],'qualifier':'stat:week','kind':'mismatched','stored':5,'expected':11}",
              "{'view':'user_profile','key':['gone'],'qualifier':'stat:ever','kind':'missing','stored':null,'expected':1}",
              "{'view':'user_profile','key':['1'],'qualifier':'stat:week','kind':'mismatched','stored':8,'expected':7}");
      CommandResult repaired = pipeline.run("verify", "--all", "--repair");
      assertThat(repaired.lines().stream().filter(line -> !line.startsWith(" ")))
          .containsExactly(
              "The index: 0 mismatched, 1 missing, 1 extra",
              "by_product stat:n: 0 mismatched, 1 missing, 0 extra",
              "user_profile meta:as_of: 0 mismatched, 1 missing, 0 extra",
              "user_profile stat:ever: 1 mismatched, 1 missing, 1 extra",
              "user_profile stat:week: 2 mismatched, 0 missing, 0 extra");
      assertThat(repaired.lines()).contains("  gone: has no row, should be 1");
      assertThat(pipeline.export("user_profile").get("1").get("stat:week").asInt()).isEqualTo(7);
      assertThat(pipeline.run("users", "--type=buy", "--date=" + DATE).lines()).contains("1");

      addIndexRow(pipeline, "note");
      assertThat(pipeline.attempt("verify").err()).contains("Row note in", "is not an index row");
    }
  }

  private static String event(String user, String time, String price) {
    return "{'user_id':'%s','event_type':'buy','event_time':'%s %s','price':%s}"
        .formatted(user, DATE, time, price);
  }

  private static void damage(TestPipeline pipeline) throws IOException {
    pipeline.overwrite("user_profile", "1", "stat:week", Bytes.toBytes(8));
    pipeline.overwrite("user_profile", "ghost", "stat:ever", Bytes.toBytes("three"));
    pipeline.overwrite("user_profile", "ghost", "meta:as_of", Bytes.toBytes(ShopEventSender.NOON));
    pipeline.overwrite("by_product", "hat", "stat:n", new byte[0]);
    // As if the write for the second event had been lost.
    long between = DATE.atTime(10, 30).atZone(ShopEventSender.ZONE).toInstant().toEpochMilli();
    pipeline.overwrite("user_profile", "stale", "meta:as_of", Bytes.toBytes(between));
    pipeline.overwrite("user_profile", "stale", "stat:ever", Bytes.toBytes(1L));
    pipeline.overwrite("user_profile", "stale", "stat:week", Bytes.toBytes(5));
    pipeline.overwrite("user_profile", "timeless", "meta:as_of", Bytes.toBytes("noon"));
    try (Connection hbase = pipeline.hbase();
        Table profiles = hbase.getTable(pipeline.table("user_profile"));
        Table index = hbase.getTable(pipeline.table("user_event_index"))) {
      profiles.delete(new Delete(Bytes.toBytes("50c1-gone")));
      index.delete(
          new Delete(
              Bytes.toBytes("cbuy\0\1" + DATE.format(DateTimeFormatter.BASIC_ISO_DATE) + "1")));
    }
    addIndexRow(
        pipeline, "cbuy\0\1" + DATE.minusDays(1).format(DateTimeFormatter.BASIC_ISO_DATE) + "1");
  }

  private static void addIndexRow(TestPipeline pipeline, String row) throws IOException {
    try (Connection hbase = pipeline.hbase();
        Table index = hbase.getTable(pipeline.table("user_event_index"))) {
      index.put(
          new Put(Bytes.toBytes(row))
              .addColumn(Bytes.toBytes("cf"), Bytes.toBytes("seen"), Bytes.toBytes(true)));
    }
  }
}
