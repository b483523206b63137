package dev.footfall.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.job.TestPipeline;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Heartbeat;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the catalog in a plain table environment, over a pipeline whose job is not running. */
@Tag("slow")
class CatalogIT {
  private static TestPipeline pipeline;
  private static TableEnvironment sql;

  @BeforeAll
  static void load(@TempDir Path folder) throws Exception {
    pipeline = new TestPipeline(folder, Map.of("hbase.rpc.tls.keystore.password", "hidden"));
    pipeline.define(
        "shop INT, city STRING, town AS UPPER(city)",
        """
        CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n, LAST_N(shop, 2) AS `base:shops` FROM behavior GROUP BY user_id;
        CREATE VIEW visits AS SELECT shop, user_id, COUNT(*) AS n FROM behavior GROUP BY shop, user_id;
        CREATE TABLE asked (user_id STRING) WITH ('connector' = 'footfall-request');
        CREATE VIEW risk AS SELECT n FROM asked LEFT JOIN user_profile USING (user_id);
        """);
    Path input =
        Files.writeString(
            folder.resolve("events.jsonl"),
            """
        {"user_id":"22","event_type":"buy","event_time":"2024-03-09 23:00","shop":1,"city":"杭州"}
        {"user_id":"22","event_type":"buy","event_time":"2024-03-10 01:00","shop":2,"city":"ely"}
        {"user_id":"22585","event_type":"pv","event_time":"2024-03-10 02:00","shop":1}
        {"user_id":"bad","event_type":"buy","event_time":"2024-03-11 03:00","shop":3}
        """);
    pipeline.run("run", "--sql=" + pipeline.sql, "--input=" + input);
    pipeline.overwrite("user_profile", "bad", "stat:n", new byte[3]);
    sql = Sessions.open(pipeline.settings);
  }

  @AfterAll
  static void close() {
    sql.getCatalog("footfall").orElseThrow().close();
  }

  @Test
  void itListsAndDescribesThePipelinesTables() {
    assertThat(sql.listTables())
        .contains("behavior", "user_event_behavior", "user_event_index", "user_profile", "visits")
        .noneMatch(name -> name.contains("$"));
    assertThat(sql.from("user_profile").getResolvedSchema().getColumns().toString())
        .isEqualTo(
            "[`user_id` STRING NOT NULL, `n` BIGINT, `base:shops` ARRAY<INT>, `meta:as_of` TIMESTAMP_LTZ(3)]");
    assertThat(sql.listFunctions())
        .contains("AGO", "TODAY", "LAST_N", "LAST_VALUE", "SESSION_COUNT", "PROFILE_KEY");
  }

  @Test
  void aFilterOnTheKeyReadsNoOtherRow() {
    assertThat(
            rows(
                "SELECT user_id, n, `base:shops` FROM user_profile WHERE user_id IN ('22', 'nobody') AND n > 0"))
        .containsExactly("+I[22, 2, [2, 1]]");
    assertThatThrownBy(() -> rows("SELECT * FROM user_profile WHERE user_id = '22' OR n = 1"))
        .hasStackTraceContaining("is not a BIGINT");
  }

  @Test
  void aFilterOnTheIndexsTypeAndDateReadsNoOtherRow() throws Exception {
    try (Connection hbase = pipeline.hbase();
        Table index = hbase.getTable(pipeline.table("user_event_index"))) {
      index.put(
          new Put(Bytes.toBytes("0buy\0\1" + "2023garbled"))
              .addColumn(Bytes.toBytes("cf"), Bytes.toBytes("seen"), new byte[1]));
    }

    assertThat(
            rows(
                """
        SELECT user_id FROM user_event_index WHERE event_type = 'buy' AND event_date = '2024-03-11'
        UNION ALL SELECT CAST(event_date AS STRING) FROM user_event_index
        WHERE event_type = 'buy' AND event_date > DATE '2024-03-08' AND DATE '2024-03-11' > event_date
        UNION ALL SELECT user_id FROM visits WHERE shop = 1
        UNION ALL SELECT town FROM user_event_behavior WHERE user_id = '22'"""))
        .containsExactlyInAnyOrder(
            "+I[bad]",
            "+I[2024-03-09]",
            "+I[2024-03-10]",
            "+I[22]",
            "+I[22585]",
            "+I[杭州]",
            "+I[ELY]");
    assertThatThrownBy(() -> rows("SELECT * FROM user_event_index WHERE event_type = 'buy'"))
        .hasStackTraceContaining("is not an index row");
  }

  @Test
  void oneDamagedCellDoesNotStopALookupJoin() {
    assertThat(
            rows(
                """
      SELECT u, n, `base:shops` FROM (SELECT *, PROCTIME() AS t FROM (VALUES ('bad'), ('22')) v (u)) v
      JOIN user_profile FOR SYSTEM_TIME AS OF v.t ON user_id = CAST(u AS STRING)"""))
        .containsExactlyInAnyOrder("+I[bad, null, [3]]", "+I[22, 2, [2, 1]]");
  }

  @Test
  void theStatusTableNamesDamagedCellsAndStaleValues() {
    String query = "SELECT user_id, n, `meta:status` FROM `user_profile$status`";
    assertThat(rows(query))
        .hasSize(3)
        .allMatch(row -> row.contains("base:shops=stale"))
        .filteredOn(row -> row.contains("stat:n=stale"))
        .hasSize(2);

    try (Store store = Store.open(pipeline.settings)) {
      store
          .catalog()
          .recordHeartbeat(
              pipeline.name,
              new Heartbeat(0, pipeline.name, 0, 0, 0, 0, System.currentTimeMillis()));
      try {
        assertThat(rows(query))
            .containsExactlyInAnyOrder(
                "+I[bad, null, {stat:n=unreadable}]", "+I[22, 2, {}]", "+I[22585, 1, {}]");
      } finally {
        store.catalog().forgetHeartbeats(pipeline.name, beat -> true);
      }
    }
  }

  @Test
  void theConnectorsTableWorksAndShowsNoSecret() {
    assertThat(rows("SHOW CREATE TABLE `visits$hbase`").toString())
        .contains("hbase-2.2")
        .doesNotContain("hidden");
    assertThat(rows("SELECT cf.`stat:n` FROM `visits$hbase`")).hasSize(4);
  }

  @Test
  void theConnectorAndTheCatalogLookUpTheSameRows() {
    TableEnvironment plain = TableEnvironment.create(Sessions.options());
    Stream.of(pipeline.run("ddl", "visits").out().split(";\\s*")).forEach(plain::executeSql);
    String visit = "(SELECT *, PROCTIME() AS t FROM (VALUES (2, '22')) v (shop, u)) v";

    assertThat(
            Sessions.rows(
                plain,
                "SELECT cf.`stat:n` FROM %s JOIN visits FOR SYSTEM_TIME AS OF v.t ON rowkey = PROFILE_KEY(shop, u)"
                    .formatted(visit)))
        .containsExactly("+I[1]");
    assertThat(
            rows(
                "SELECT n FROM %s JOIN visits FOR SYSTEM_TIME AS OF v.t p ON p.shop = v.shop AND user_id = u"
                    .formatted(visit)))
        .containsExactly("+I[1]");
  }

  @Test
  void aViewOutlastsItsSessionAndShowsEventsEnteringAndLeavingItsWindow() throws Exception {
    TableEnvironment first = Sessions.open(pipeline.settings);
    first.executeSql(
        """
        CREATE VIEW lately (recent, who) AS
        WITH chinese AS (SELECT * FROM behavior WHERE city = '杭州')
        SELECT COUNT(*) FILTER (WHERE event_time >= AGO('3s')), user_id FROM chinese GROUP BY user_id""");
    first.getCatalog("footfall").orElseThrow().close();

    try (CloseableIterator<Row> changes =
        sql.executeSql("SELECT recent FROM lately WHERE who = 'live'").collect()) {
      String event = "{'user_id':'live','event_type':'pv','event_time':%d,'city':'杭州'}";
      pipeline.produce(0, event.formatted(System.currentTimeMillis() - 60_000));
      // The old event may count until the query has read the topic to its end.
      assertThat(
              Stream.generate(changes::next).limit(3).anyMatch(row -> row.getField(0).equals(0L)))
          .isTrue();
      pipeline.produce(0, event.formatted(System.currentTimeMillis()));
      assertThat(Stream.generate(changes::next).limit(4).map(Row::toString))
          .containsExactly("-U[0]", "+U[1]", "-U[1]", "+U[0]");
    }
    assertThat(pipeline.export("visits")).containsOnlyKeys("1", "2", "3");
    try (Admin kafka = Admin.create(pipeline.settings.kafka())) {
      assertThat(
              kafka
                  .listConsumerGroupOffsets("footfall-sql-lately")
                  .partitionsToOffsetAndMetadata()
                  .get())
          .isEmpty();
    }
    sql.executeSql("DROP VIEW lately");
    assertThat(sql.listViews()).doesNotContain("lately");
  }

  @Test
  void aViewAcceptsEveryAggregateWithFootfallsResultTypes() {
    sql.executeSql(
        """
        CREATE VIEW kinds AS SELECT user_id, LAST_VALUE(event_time) AS a, APPROX_COUNT_DISTINCT(city) AS b, MEDIAN(shop) AS c,
          LAST_N(CAST(ROW(shop, city) AS ROW<s INT, c STRING>), 2) AS d, SUM_BY(city, shop) AS e, SESSION_COUNT(event_time, '30m') AS f,
          FIRST_VALUE(ROW(shop, city)) AS g, COUNT(*) FILTER (WHERE event_time >= NOW() - INTERVAL '1' HOUR) AS `model:h`
        FROM behavior GROUP BY user_id""");

    assertThat(
            sql.sqlQuery("SELECT c, d, `model:h` FROM kinds")
                .getResolvedSchema()
                .getColumnDataTypes()
                .toString())
        .isEqualTo("[DOUBLE, ARRAY<ROW<`s` INT, `c` STRING>>, BIGINT]");
  }

  @Test
  void predictScoresInAViewAndInFlinksOwnQuery() {
    String score = "PREDICT('../sql/src/test/resources/models/tensor.onnx', %s, 0)";
    sql.executeSql(
        "CREATE VIEW scored AS SELECT user_id, %s AS s FROM behavior GROUP BY user_id"
            .formatted(score.formatted("COUNT(*)")));
    sql.getConfig().set("footfall.scan.bounded", "true");
    try {
      assertThat(
              rows(
                  "SELECT s = %s, s BETWEEN 0.5 AND 1 FROM scored JOIN user_profile USING (user_id) WHERE user_profile.user_id = '22'"
                      .formatted(score.formatted("n"))))
          .containsExactly("+I[true, true]");
    } finally {
      sql.getConfig().set("footfall.scan.bounded", "false");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      CREATE VIEW v AS SELECT user_id, COUNT(*) AS n FROM behavior GROUP BY user_id LIMIT 5 | LIMIT are not supported
      CREATE VIEW v AS SELECT user_id, COUNT(*) AS n FROM behavior GROUP BY user_id ORDER BY n DESC LIMIT 5 | LIMIT are not supported
      CREATE VIEW v AS SELECT user_id, COUNT(*) FROM behavior GROUP BY user_id | has no name
      CREATE VIEW v AS SELECT * FROM user_profile | CREATE TEMPORARY VIEW
      CREATE VIEW visits AS SELECT user_id, COUNT(*) AS n FROM behavior GROUP BY user_id | already exists
      SELECT COUNT(*) FROM user_event_behavior WHERE event_time >= AGO('1d') | would never decay
      SELECT COUNT(*) FILTER (WHERE event_time >= TODAY()) FROM behavior GROUP BY user_id | would never decay
      SELECT LAST_N(shop, 2) FROM behavior GROUP BY user_id | LAST_N works only in a view
      DROP TABLE user_profile | belongs to a pipeline
      INSERT INTO visits SELECT * FROM visits | Only pipelines write
      CALL sys.publish('nothing') | There is no view 'nothing'
      CALL sys.unpublish('nothing') | No view 'nothing' is published
      """)
  void unsupportedStatementsAreRefusedWithTheReason(String statement, String cause) {
    assertThatThrownBy(() -> sql.executeSql(statement)).hasStackTraceContaining(cause);
  }

  private static List<String> rows(String query) {
    return Sessions.rows(sql, query);
  }
}
