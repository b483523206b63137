package dev.footfall.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.schema.UpgradePlan.RequestChange;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a request view reads, and what it means for the rest of its file and for an upgrade. */
class RequestDefinitionsTest {
  private static final String STORED =
      Shop.TABLE
          + "CREATE VIEW users AS SELECT user_id, COUNT(*) AS n, MAX(price) AS top FROM events GROUP BY user_id;\n";
  private static final String REQUEST =
      "CREATE TABLE req (user_id STRING, total DOUBLE) WITH ('connector' = 'footfall-request');\n";
  private static final String RISK =
      "CREATE VIEW risk AS SELECT PREDICT('tensor.onnx', r.total, u.n) AS score FROM req r LEFT JOIN users u ON u.user_id = r.user_id;\n";

  /** The request table stands above the event table. */
  private static final String FILE = REQUEST + STORED + RISK;

  private static final Definitions COMPILED = Checkout.compile(FILE);

  @Test
  void onlyWhatTheOutputsNeedIsReadAndScoredAndEachOnce() {
    RequestView view =
        Checkout.compile(
                Checkout.STORED
                    + """
                    CREATE VIEW v AS
                    SELECT PREDICT('tensor.onnx', a.n, b.spend) AS score, PREDICT('tensor.onnx', b.n, a.spend) > 0.5 AS high,
                      c.n, p.item
                    FROM req r LEFT JOIN users a ON a.user_id = r.user_id LEFT JOIN users b ON r.user_id = b.user_id
                    LEFT JOIN users c ON c.user_id = a.shout LEFT JOIN product unread ON unread.item = r.item
                    LEFT JOIN pairs p ON p.user_id = r.user_id AND p.item = r.item;
                    """)
            .requireRequestView("v");

    assertThat(view.inputs())
        .singleElement()
        .satisfies(
            users ->
                assertThat(users.columns())
                    .map(Column::name)
                    .containsExactly("stat:n", "stat:spend", "stat:shout"));
    assertThat(view.rounds()).map(List::size).containsExactly(1, 2);
    assertThat(view.steps()).filteredOn(RequestView.Scoring.class::isInstance).hasSize(1);
    assertThat(view.models()).containsOnlyKeys("tensor.onnx");
    assertThat(view.outputs().get(0).sql()).isEqualTo("PREDICT('tensor.onnx', a.n, b.spend)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      u.user_id = r.user_id | r.user_id = u.user_id        | KEPT
      'tensor.onnx'         | '../models/tensor.onnx'      | KEPT
      MAX(price)            | MIN(price)                   | KEPT
      'tensor.onnx'         | 'boosted.onnx'               | CHANGED
      COUNT(*)              | COUNT(item)                  | CHANGED
      = r.user_id           | = LOWER(r.user_id)           | CHANGED
      GROUP BY user_id      | GROUP BY user_id HAVING MAX(price) > 1 | CHANGED
      AS score              | AS risk                      | CHANGED
      total DOUBLE          | total DOUBLE NOT NULL        | CHANGED
      """)
  void aRequestViewChangesWhenItsMeaningDoes(String from, String to, UpgradePlan.Kind kind) {
    assertThat(FILE).contains(from);

    assertThat(plan(COMPILED, Checkout.compile(FILE.replace(from, to))).requestViews())
        .containsExactly(new RequestChange("risk", kind));
  }

  @Test
  void addingOrDroppingARequestViewLeavesTheStoredViewsAlone() {
    Definitions without = Checkout.compile(STORED);

    assertThat(COMPILED.manifest().views()).isEqualTo(without.manifest().views());
    assertThat(COMPILED.manifest().tables()).isEqualTo(without.manifest().tables());
    assertThat(plan(without, COMPILED).requestViews())
        .containsExactly(new RequestChange("risk", UpgradePlan.Kind.ADDED));
    assertThat(plan(COMPILED, without).requestViews())
        .containsExactly(new RequestChange("risk", UpgradePlan.Kind.DROPPED));
    assertThat(plan(COMPILED, without).keepsAll()).isFalse();
    assertThat(plan(COMPILED, COMPILED).keepsAll()).isTrue();
  }

  @Test
  void theManifestMentionsRequestViewsOnlyIfThereAreAny() throws IOException {
    ObjectMapper json = new ObjectMapper();
    Manifest none = Checkout.compile(STORED).manifest();

    assertThat(json.writeValueAsString(none)).doesNotContain("requestViews");
    for (Manifest manifest : List.of(none, COMPILED.manifest())) {
      assertThat(json.readValue(json.writeValueAsString(manifest), Manifest.class))
          .isEqualTo(manifest);
    }
  }

  @Test
  void aJobsTasksGetTheManifestAndNoRequestViewsModel() throws IOException {
    String model = bytesAsText(Files.readAllBytes(PredictTest.MODELS.resolve("tensor.onnx")));

    assertThat(COMPILED.forTasks().manifest()).isEqualTo(COMPILED.manifest());
    assertThat(bytesAsText(SerializationUtils.serialize(COMPILED))).contains(model);
    assertThat(bytesAsText(SerializationUtils.serialize(COMPILED.forTasks())))
        .doesNotContain(model);
  }

  @Test
  void theSqlClientSeesNoRequestTable() {
    AdHocDefinitions host = new AdHocDefinitions(FILE);
    ClassLoader userCode = getClass().getClassLoader();
    String text =
        host.withView(
            "p", "v", List.of(), "SELECT item, COUNT(*) AS n FROM events GROUP BY item", Map.of());

    assertThat(host.tableNames()).containsExactly("events");
    assertThat(host.tables(userCode)).map(EventTable::name).containsExactly("events");
    assertThat(Checkout.compile(text).views()).map(View::name).containsExactly("v");
  }

  @Test
  void aWithMayReuseTheNameOfARequestTable() {
    Definitions definitions =
        Checkout.compile(
            REQUEST
                + Shop.TABLE
                + "CREATE VIEW v AS WITH req AS (SELECT * FROM events) SELECT item, COUNT(*) AS n FROM req GROUP BY item;");

    assertThat(definitions.views()).map(View::name).containsExactly("v");
  }

  private static UpgradePlan plan(Definitions before, Definitions after) {
    return UpgradePlan.between(before.manifest(), after.manifest()).requireSafe();
  }

  private static String bytesAsText(byte[] bytes) {
    return new String(bytes, StandardCharsets.ISO_8859_1);
  }
}
