package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.client.FootfallClient;
import dev.footfall.client.ProfileRow;
import dev.footfall.client.Status;
import dev.footfall.config.Settings;
import dev.footfall.file.CsvUse;
import dev.footfall.file.Location;
import dev.footfall.file.OutputTable;
import dev.footfall.local.CommandResult;
import dev.footfall.local.LocalCluster;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests {@code import}, {@code archive} and {@code doctor} against one small set of events. */
class MaintenanceCommandsIT {
  @TempDir static Path folder;

  private static TestPipeline pipeline;

  @BeforeAll
  static void load() throws IOException {
    pipeline = new TestPipeline(folder, Map.of());
    pipeline.define(
        "price DOUBLE",
        "CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n, SUM(price) AS `model:risk` FROM behavior GROUP BY user_id;");
    pipeline.run(
        "run",
        "--sql=" + pipeline.sql,
        "--input="
            + Files.writeString(
                folder.resolve("events.jsonl"),
                """
        {"user_id":"22","event_type":"buy","event_time":"2024-03-09","price":0.8}
        {"user_id":"22","event_type":"pv","event_time":"2024-03-10"}
        {"user_id":"22585","event_type":"buy","event_time":"2024-03-10","price":-9}
        {"user_id":"7","event_type":"pv","event_time":"2024-03-10"}
        """));
  }

  @Test
  void importedColumnsAreTypedAndLeaveThePipelinesAlone() throws IOException {
    Path people =
        Files.writeString(
            folder.resolve("people.csv"),
            "user_id,age,city\n7,30,Ely\n7,31,York\nnew,5,\n,1,x\n8,old,Ely\n");
    assertThat(pipeline.run("import", "--input=" + people, "--type", "age=INT").err())
        .contains(
            "people.csv:5: user_id is empty",
            "people.csv:6: base:age is INT",
            "Imported 3 rows",
            "expire in 60d");

    Path spark = Files.createDirectory(folder.resolve("spark"));
    Files.createFile(spark.resolve("_SUCCESS"));
    try (OutputTable part =
        new OutputTable(
            Location.of(spark.resolve("part-0.parquet")),
            List.of(
                new Column("user_id", ValueType.BIGINT),
                new Column("base:age", ValueType.BIGINT),
                new Column("ltv", ValueType.DOUBLE)),
            CsvUse.UNSTATED)) {
      part.write(new Object[] {7L, 32L, 1.5});
      part.commit();
    }
    Settings badStaging =
        pipeline.settings.with(
            Map.of("footfall.bulk.staging", spark.resolve("_SUCCESS/x").toUri().toString()));
    assertThat(LocalCluster.run(badStaging, "import", "--input=" + spark, "--bulk").err())
        .contains("Cannot write to", "footfall.bulk.staging");
    pipeline.run("import", "--input=" + spark, "--prefix=model", "--bulk");

    assertThat(pipeline.run("get", "7", "new", "--json").out().replace('"', '\''))
        .contains(
            "'7','stat:n':1,'model:risk':null,'base:age':32,'base:city':'York','model:ltv':1.5,'meta:as_of':'2024-03-")
        .contains(
            "'new','stat:n':0,'model:risk':null,'base:age':5,'base:city':null,'model:ltv':null");
    try (FootfallClient client = FootfallClient.connect(pipeline.settings.asMap())) {
      ProfileRow row = client.profiles().within(Duration.ofSeconds(20)).get("7");
      assertThat(List.of(row.get("age"), row.status("age"))).containsExactly(32, Status.PRESENT);
    }
    assertThat(
            pipeline
                .attempt(
                    "import",
                    "--input=" + Files.writeString(people, "user_id,n\n7,9\n"),
                    "--prefix=stat")
                .err())
        .contains("'" + pipeline.name + "' owns stat:n");
    pipeline.run("import", "--drop=base:city");
    assertThat(pipeline.run("get", "7").out()).contains("base:age").doesNotContain("city");
  }

  @Test
  void archivingTwiceChangesNothing() throws IOException {
    assertThat(pipeline.run("archive", "--where=model:risk >= 0.8").err())
        .contains("Archived 1 profiles and 2 events");
    String once = archiveCells();

    assertThat(pipeline.run("archive", "--where=model:risk >= 0.8").err())
        .contains("Archived 0 profiles and 0 events");

    assertThat(archiveCells()).isEqualTo(once);
    assertThat(pipeline.run("get", "22", "22585", "7", "--archive", "--json").lines())
        .singleElement()
        .asString()
        .contains("\"stat:n\":2,\"model:risk\":0.8", "\"meta:archived\":\"20");
    assertThat(pipeline.run("events", "22", "--archive", "--json").out())
        .isEqualTo(pipeline.run("events", "22", "--json").out());
  }

  @Test
  void doctorFlagsAHotRegionAndAnAlteredTable() throws IOException {
    assertThat(pipeline.run("doctor").out())
        .containsSubsequence("Kafka", "ZooKeeper", "HBase", "Flink", "does not run", "\"22\" 50.0%")
        .contains("hint  footfall.table.pack-events is off")
        .doesNotContain("is hot", "BLOCKSIZE");

    try (Connection hbase = pipeline.hbase();
        Admin admin = hbase.getAdmin();
        Table profiles = hbase.getTable(pipeline.table("user_profile"))) {
      TableName index = pipeline.table("user_event_index");
      admin.modifyColumnFamily(
          index,
          ColumnFamilyDescriptorBuilder.newBuilder(
                  admin.getDescriptor(index).getColumnFamilies()[0])
              .setMaxVersions(3)
              .build());
      admin.modifyColumnFamily(
          profiles.getName(),
          ColumnFamilyDescriptorBuilder.newBuilder(profiles.getDescriptor().getColumnFamilies()[0])
              .setBlocksize(65_536)
              .setDataBlockEncoding(DataBlockEncoding.NONE)
              .build());
      profiles.get(Collections.nCopies(3_000, new Get(Bytes.toBytes("b6d7-22"))));
    }

    assertThat(
            pipeline.run("doctor").lines().stream()
                .filter(line -> line.contains("is hot") || line.contains("alter")))
        .satisfiesExactly(
            altered -> assertThat(altered).contains("user_event_index", "VERSIONS => 1"),
            blocks ->
                assertThat(blocks)
                    .startsWith("  hint")
                    .endsWith(
                        "alter '%1$s', {NAME => 'cf', BLOCKSIZE => 8192, DATA_BLOCK_ENCODING => 'FAST_DIFF'}; major_compact '%1$s'"
                            .formatted(pipeline.table("user_profile"))),
            hot -> assertThat(hot).contains("user_profile: the region from 8000"));
  }

  @Test
  void doctorNamesTheSettingOfEachServerThatIsMissing() {
    CommandResult result = LocalCluster.run(Settings.DEFAULTS, "doctor");

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.out())
        .containsSubsequence("kafka.bootstrap.servers", "hbase.zookeeper.quorum", "rest.address");
  }

  /** Returns the cells of the archive tables as text, which includes each cell's timestamp. */
  private static String archiveCells() throws IOException {
    StringBuilder cells = new StringBuilder();
    try (Connection hbase = pipeline.hbase()) {
      for (String name : List.of("user_profile_archive", "user_event_archive")) {
        assertThat(
                hbase
                    .getAdmin()
                    .getDescriptor(pipeline.table(name))
                    .getColumnFamilies()[0]
                    .getTimeToLive())
            .isEqualTo(365 * 86_400);
        hbase.getTable(pipeline.table(name)).getScanner(new Scan()).forEach(cells::append);
      }
    }
    return cells.toString();
  }
}
