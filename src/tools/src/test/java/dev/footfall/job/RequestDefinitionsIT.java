package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.footfall.admin.Installer;
import dev.footfall.feature.Definitions;
import dev.footfall.serving.RequestService;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.Deadline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Adds a request view to a running pipeline, and uses the commands that read its definitions. */
@Tag("slow")
class RequestDefinitionsIT {
  private static final Path MODELS = Path.of("../sql/src/test/resources/models");
  private static final String STORED =
      """
      CREATE TABLE product (item INT, list DOUBLE, PRIMARY KEY (item) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = '%s_product', 'format' = 'json');
      CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n FROM behavior GROUP BY user_id;
      """;
  private static final String REQUEST =
      """
      CREATE TABLE asked (user_id STRING, item INT) WITH ('connector' = 'footfall-request');
      CREATE VIEW risk AS SELECT u.n, p.list, PREDICT('model.onnx', u.n, p.list) IS NOT NULL AS scored
      FROM asked LEFT JOIN user_profile AS u USING (user_id) LEFT JOIN product AS p USING (item);
      """;

  @TempDir Path folder;

  @Test
  void anUpgradeOfOnlyARequestViewTakesEffectAndRewritesNoRow() throws Exception {
    try (TestPipeline pipeline =
        new TestPipeline(folder, Map.of("execution.checkpointing.interval", "1 s"))) {
      String stored = STORED.formatted(pipeline.name);
      pipeline.define("item INT", stored);
      pipeline.run("run", "--sql=" + pipeline.sql, "--detach", "--parallelism=1");
      Path products =
          Files.writeString(folder.resolve("product.jsonl"), "{\"item\": 7, \"list\": 2.5}");
      pipeline.run("send", "--sql=" + pipeline.sql, "--input=product=" + products);
      pipeline.produce(0, "{'user_id':'ann','event_type':'buy','event_time':'2024-01-01'}");
      pipeline.awaitValue("ann", "n", 1);
      pipeline.awaitCheckpoint();
      List<String> cells = cells(pipeline);

      Path model = Files.copy(MODELS.resolve("tensor.onnx"), folder.resolve("model.onnx"));
      pipeline.define("item INT", stored + REQUEST);
      assertThat(pipeline.run("upgrade", "--sql=" + pipeline.sql, "--wait").out())
          .contains("stat:n  kept", "Request view risk: added");
      pipeline.awaitCheckpoint();
      assertThat(cells(pipeline)).isNotEmpty().isEqualTo(cells);

      Files.copy(MODELS.resolve("boosted.onnx"), model, StandardCopyOption.REPLACE_EXISTING);
      assertThat(pipeline.run("plan", "--sql=" + pipeline.sql, "--json").lines())
          .contains("{\"request_view\":\"risk\",\"change\":\"changed\"}");
      checkTheNameIsTaken(pipeline);
      Files.delete(model);
      checkStoredDefinitions(pipeline);
    }
  }

  private void checkTheNameIsTaken(TestPipeline pipeline) throws IOException {
    String other =
        Files.readString(pipeline.sql)
            .replace(pipeline.name, pipeline.name + "_other")
            .replace("user_profile", "other_profile");
    String storedAsRisk =
        other.substring(0, other.indexOf("CREATE TABLE asked")).replace("other_profile", "risk");
    try (Store store = Store.open(pipeline.settings)) {
      for (String text : List.of(other, storedAsRisk)) {
        Definitions definitions =
            DefinitionCompiler.compile(Files.writeString(folder.resolve("other.sql"), text));
        assertThatThrownBy(() -> new Installer(store).install(definitions))
            .hasMessageStartingWith(
                "The pipeline '" + pipeline.name + "' already has a request view named risk.");
      }
    }
  }

  private static void checkStoredDefinitions(TestPipeline pipeline) {
    try (RequestService service = RequestService.open(pipeline.settings)) {
      List<@Nullable Object[]> request = List.<@Nullable Object[]>of(new Object[] {"ann", 7});
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThat(
                          service
                              .view("risk")
                              .answer(request, Deadline.in(Duration.ofMinutes(1)))
                              .rows()
                              .get(0))
                      .containsExactly(1L, 2.5, true));
    }
    assertThat(pipeline.run("explain", "ann", "n").out()).contains("They agree.");
    assertThat(pipeline.run("ddl").out()).contains("user_profile").doesNotContain("risk");
    assertThat(pipeline.attempt("get", "--view=risk", "ann").err())
        .contains("risk is a request view", "footfall request");
  }

  /** Returns the qualifier and the timestamp of each of the view's cells. */
  private static List<String> cells(TestPipeline pipeline) throws IOException {
    List<String> cells = new ArrayList<>();
    try (Connection connection = pipeline.hbase();
        Table table = connection.getTable(pipeline.table("user_profile"));
        ResultScanner rows = table.getScanner(new Scan())) {
      for (Result row : rows) {
        row.listCells()
            .forEach(
                cell ->
                    cells.add(
                        Bytes.toString(CellUtil.cloneQualifier(cell)) + "@" + cell.getTimestamp()));
      }
    }
    return cells;
  }
}
