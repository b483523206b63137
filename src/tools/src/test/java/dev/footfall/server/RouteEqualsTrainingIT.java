package dev.footfall.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Aliases;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Sends requests to the server while a job's data changes, and then builds a training set from
 * HBase with the same requests at the times of their answers.
 */
@Tag("slow")
class RouteEqualsTrainingIT {
  private static final long DAY = 86_400_000;
  private static final String SQL =
      """
      SET 'pipeline.name' = '%1$s';
      CREATE TABLE clicks (user_id STRING, event_time TIMESTAMP_LTZ(3), category STRING, price DECIMAL(6, 2))
      WITH ('connector' = 'footfall', 'topic' = '%1$s-clicks', 'format' = 'json');
      CREATE TABLE items (id INT, user_id STRING, category STRING, price DECIMAL(6, 2), stars MAP<STRING, INT>,
        gross AS price * 1.2, PRIMARY KEY (id) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = '%1$s-items', 'format' = 'debezium-json');
      CREATE VIEW user_profile AS
      SELECT user_id, COUNT(*) FILTER (WHERE event_time >= AGO('7d', '1d')) AS n, MAX(event_time) AS latest,
        VALUE_COUNTS(category) AS categories, UPPER(user_id) AS shouted
      FROM clicks GROUP BY user_id;
      CREATE VIEW pairs AS
      SELECT user_id, category, SUM(price) AS spent, COUNT(*) AS n FROM clicks GROUP BY user_id, category HAVING COUNT(*) > 1;

      CREATE TABLE asked (user_id STRING, item INT, weights ARRAY<DOUBLE>, tastes MAP<STRING, INT>)
      WITH ('connector' = 'footfall-request');
      CREATE VIEW ranked AS
      SELECT r.item, u.n, u.categories, u.shouted, TIMESTAMPDIFF(SECOND, u.latest, NOW()) AS idle, NOW() AS asked_at,
        MAP_VALUES(r.tastes) AS sent, MAP_KEYS(i.stars) AS kept, MAP_KEYS(u.categories) AS liked,
        i.gross, p.spent, p.n AS pair_n, PREDICT('model.onnx', u.n * r.weights[1], p.spent / i.price) AS score
      FROM asked AS r
      LEFT JOIN user_profile AS u ON u.user_id = r.user_id
      LEFT JOIN items AS i ON i.id = r.item
      LEFT JOIN pairs AS p ON p.user_id = r.user_id AND p.category = i.category;
      """;

  /** The first is ann's for item 1. Some keys have no row, and some are NULL. */
  private static final List<String> REQUESTS =
      Stream.of("\"ann\"", "7", "\"nobody\"", "null")
          .flatMap(
              user ->
                  Stream.of("1", "2", "3", "99", "null")
                      .map(
                          item ->
                              "{\"user_id\":%s,\"item\":%s,\"weights\":[0.3],\"tastes\":{\"b\":2,\"a\":1}}"
                                  .formatted(user, item)))
          .toList();

  @TempDir Path folder;

  private final HttpClient http = HttpClient.newHttpClient();
  private final List<String> labels = new ArrayList<>();
  private final List<JsonNode> served = new ArrayList<>();
  private TestPipeline pipeline;
  private KafkaProducer<byte[], byte[]> producer;

  @Test
  void aTrainingSetHasTheValuesThatWereServed() throws Exception {
    ByteArraySerializer bytes = new ByteArraySerializer();
    Map<String, String> settings =
        Map.of(
            "execution.checkpointing.interval", "1 s",
            "parallelism.default", "1",
            "footfall.table.regions", "1",
            "footfall.client.timeout", "20s");
    try (TestPipeline opened = new TestPipeline(folder, settings);
        KafkaProducer<byte[], byte[]> kafka =
            new KafkaProducer<>(opened.settings.kafka(), bytes, bytes)) {
      pipeline = opened;
      producer = kafka;
      Files.copy(
          Path.of("../sql/src/test/resources/models/tensor.onnx"), folder.resolve("model.onnx"));
      Files.writeString(pipeline.sql, SQL.formatted(pipeline.name));
      pipeline.run("run", "--sql=" + pipeline.sql, "--detach");
      try (FootfallServer server =
          new FootfallServer(pipeline.settings, new InetSocketAddress("127.0.0.1", 0), null)) {
        serveWhileTheDataChanges(URI.create(server.url() + "/v1/requests/ranked"));
      }
      Files.write(folder.resolve("labels.jsonl"), labels);

      assertThat(trainedRows("--as-known")).containsExactlyElementsOf(served);

      labelsThatNeedAnUnusableVersionAreRefused();
      anErasedUsersEventsAndRowsAreLeftOut();
    }
  }

  private void serveWhileTheDataChanges(URI route) throws Exception {
    long start = System.currentTimeMillis();
    item(1, "tea", 10, start - DAY);
    item(2, "jam", 4, start - DAY);
    click("ann", "tea", 3, start - 20 * DAY);
    click("ann", "tea", 5, start - 2 * DAY);
    click("ann", "jam", 2, start - DAY);
    click("7", "jam", 1, start - DAY);
    JsonNode first = keepAnswer(route, "2 12.0 8.0");
    assertThat(first.get(0).get("score").isDouble()).isTrue();
    assertThat(first.get(0).toString()).contains("\"sent\":[2,1],\"kept\":[\"y\",\"z\"]");
    assertThat(values(first.get(1))).as("a pair that fails its HAVING").isEqualTo("2 4.8 null");
    assertThat(values(first.get(13))).as("unknown keys").isEqualTo("0 null null");
    assertThat(values(first.get(19))).as("NULL keys").isEqualTo("null null null");

    long later = System.currentTimeMillis();
    item(1, "jam", 20, later);
    item(3, "tea", 1, later);
    send("items", "{'op':'d','before':{'id':2},'source':{'ts_ms':%d}}".formatted(later));
    click("7", "jam", 6, later);
    click("ann", "jam", 9, later);
    JsonNode second = keepAnswer(route, "3 24.0 11.0");
    assertThat(values(second.get(1))).as("a deleted item").isEqualTo("3 null null");
  }

  /** Waits until the job has written everything, and returns the rows of the next answer. */
  private JsonNode keepAnswer(URI route, String firstRow) throws Exception {
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(values(post(route).at("/rows/0"))).isEqualTo(firstRow));
    pipeline.awaitCheckpoint();
    pipeline.awaitCheckpoint();
    JsonNode answer = post(route);
    for (String request : REQUESTS) {
      labels.add(
          ((ObjectNode) TestPipeline.json(request))
              .set("as_of", answer.at("/meta/now"))
              .toString());
    }
    answer.get("rows").forEach(served::add);
    return answer.get("rows");
  }

  /** The column cannot be computed for the first version of item 1. */
  private void labelsThatNeedAnUnusableVersionAreRefused() throws IOException {
    Files.writeString(
        pipeline.sql, Files.readString(pipeline.sql).replace("price * 1.2", "1 / (price - 10)"));

    assertThat(trainingSet("--as-known").err())
        .contains("For 20 labels, gross of items reaches back", "--allow-incomplete")
        .doesNotContain("of user_profile");
  }

  /** That user owns all the items. Recording the erasure is quicker than carrying it out. */
  private void anErasedUsersEventsAndRowsAreLeftOut() throws IOException {
    try (Store store = Store.open(pipeline.settings)) {
      store.erasures().begin("7", new Aliases(Set.of(), Set.of()), Set.of());
    }

    assertThat(trainedRows("--allow-incomplete").stream().map(row -> values(row)).distinct())
        .containsExactly("2 null null", "0 null null", "null null null", "3 null null");
  }

  /** Returns the view's outputs in each row of the training set. */
  private List<JsonNode> trainedRows(String option) throws IOException {
    CommandResult result = trainingSet(option);
    assertThat(result.status()).as(result.err()).isZero();
    return Files.readAllLines(folder.resolve("set.jsonl")).stream()
        .map(line -> (ObjectNode) TestPipeline.json(line))
        .<JsonNode>map(row -> row.remove(List.of("user_id", "weights", "tastes", "as_of")))
        .toList();
  }

  private static String values(JsonNode row) {
    return row.get("n") + " " + number(row.get("gross")) + " " + number(row.get("spent"));
  }

  private static String number(JsonNode value) {
    return value.isNull() ? "null" : Double.toString(value.asDouble());
  }

  private JsonNode post(URI route) throws IOException, InterruptedException {
    HttpResponse<String> response =
        http.send(
            HttpRequest.newBuilder(route)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString("{\"rows\":" + REQUESTS + "}"))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return TestPipeline.json(response.body());
  }

  private CommandResult trainingSet(String option) {
    return pipeline.attempt(
        "training-set",
        "--sql=" + pipeline.sql,
        "--view=ranked",
        option,
        "--labels=" + folder.resolve("labels.jsonl"),
        "--output=" + folder.resolve("set.jsonl"));
  }

  private void click(String user, String category, int price, long time) {
    send(
        "clicks",
        "{'user_id':'%s','category':'%s','price':%d,'event_time':%d}"
            .formatted(user, category, price, time));
  }

  private void item(int id, String category, int price, long time) {
    send(
        "items",
        "{'op':'u','after':{'id':%d,'user_id':'7','category':'%s','price':%d,'stars':{'z':5,'y':4}},'source':{'ts_ms':%d}}"
            .formatted(id, category, price, time));
  }

  private void send(String table, String record) {
    byte[] value = record.replace('\'', '"').getBytes(UTF_8);
    producer.send(new ProducerRecord<>(pipeline.name + "-" + table, 0, null, value));
    producer.flush();
  }
}
