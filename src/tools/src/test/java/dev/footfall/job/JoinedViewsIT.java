package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Follows a view with joins through a first start, a catch-up and an upgrade, on real servers. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class JoinedViewsIT {
  private static final long NOON = System.currentTimeMillis() - 3_600_000;
  private static final int OTHER_ITEMS = 30_000;
  private static final String KEYED =
      """
      CREATE TABLE %2$s (id STRING, %3$s, version_time TIMESTAMP_LTZ(3), PRIMARY KEY (id) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = '%1$s-%2$s', 'format' = 'json');
      """;
  private static final String VIEW =
      """
      CREATE VIEW user_profile AS SELECT c.user_id, SUM(i.price) AS spent, COUNT(*) AS clicks %s
      FROM behavior AS c LEFT JOIN items FOR SYSTEM_TIME AS OF c.event_time AS i ON i.id = c.item %s
      GROUP BY c.user_id;
      """;

  @TempDir static Path folder;
  private static TestPipeline pipeline;

  @BeforeAll
  static void createTopics() throws Exception {
    pipeline = new TestPipeline(folder, Map.of());
    pipeline.define("item STRING", items() + VIEW.formatted("", ""));
    try (Admin admin = Admin.create(pipeline.settings.kafka())) {
      admin
          .createTopics(
              Stream.of("", "-items", "-brands")
                  .map(
                      suffix ->
                          new NewTopic(pipeline.name + suffix, 3, (short) 1)
                              .configs(Map.of("message.timestamp.type", "LogAppendTime")))
                  .toList())
          .all()
          .get();
    }
  }

  @AfterAll
  static void stop() throws Exception {
    pipeline.close();
  }

  @Test
  @Order(1)
  void aFirstStartReadsALongCatalogueBeforeTheEvents() {
    pipeline.produce(0, click("ann", "hat", 5), click("ann", "hat", 10), click("ann", "none", 10));
    publish(
        "items",
        IntStream.range(0, OTHER_ITEMS).mapToObj(i -> item("other" + i, 0, 1, "x")).toList());
    publish("items", List.of(item("hat", 10, 20, "b"), item("hat", 0, 1, "a")));

    pipeline.run("run", sql(), "--detach", "--parallelism=2");

    pipeline.awaitValue("ann", "clicks", 3);
    assertThat(values("spent")).isEqualTo(Map.of("ann", 21L));
  }

  @Test
  @Order(2)
  void eventsFromAFileSeeTheVersionsThatWereSentWithThem() throws Exception {
    Path items = folder.resolve("items.jsonl");
    Files.write(
        items,
        IntStream.rangeClosed(1, OTHER_ITEMS / 3)
            .mapToObj(price -> item("cap", price, price, "a"))
            .toList());
    Path clicks =
        Files.writeString(
            folder.resolve("clicks.jsonl"), click("bob", "cap", OTHER_ITEMS).replace('\'', '"'));

    pipeline.run("send", sql(), "--input=behavior=" + clicks, "--input=items=" + items);

    pipeline.awaitValue("bob", "clicks", 1);
    assertThat(values("spent")).containsEntry("bob", OTHER_ITEMS / 3L);
  }

  @Test
  @Order(3)
  void aCatchUpFromTheStartGivesTheLiveValuesDespiteALateVersion() throws Exception {
    pipeline.produce(1, click("cy", "hat", 100));
    pipeline.awaitValue("cy", "spent", 20);
    publish("items", List.of(item("hat", 50, 300, "b")));
    pipeline.awaitCheckpoint();
    pipeline.produce(2, click("dee", "hat", 100));
    pipeline.awaitValue("dee", "spent", 300);
    Map<String, Long> live = values("spent");
    assertThat(live).containsEntry("cy", 20L);

    pipeline.run("stop", "--pipeline=" + pipeline.name);
    for (String user : live.keySet()) {
      pipeline.overwrite("user_profile", user, "stat:clicks", new byte[Long.BYTES]);
    }
    pipeline.run("run", sql(), "--fresh", "--detach", "--parallelism=1");

    Map.of("ann", 3, "bob", 1, "cy", 1, "dee", 1)
        .forEach((user, clicks) -> pipeline.awaitValue(user, "clicks", clicks));
    assertThat(values("spent")).isEqualTo(live);
  }

  @Test
  @Order(4)
  void anUpgradeAddsATableAndAJoinWithTheirHistory() throws Exception {
    String brand = "{\"id\":\"%s\",\"stars\":%s,\"version_time\":%s}";
    publish("brands", List.of(brand.formatted("a", 1, NOON), brand.formatted("b", 10, NOON)));
    pipeline.define(
        "item STRING",
        KEYED.formatted(pipeline.name, "items", "price INT, brand STRING")
            + KEYED.formatted(pipeline.name, "brands", "stars INT")
            + VIEW.formatted(
                ", SUM(b.stars) AS stars",
                "LEFT JOIN brands FOR SYSTEM_TIME AS OF c.event_time AS b ON b.id = i.brand"));

    pipeline.run("upgrade", sql(), "--wait", "--parallelism=2");

    assertThat(values("stars")).isEqualTo(Map.of("ann", 11L, "bob", 1L, "cy", 10L, "dee", 10L));
    assertThat(values("spent")).containsEntry("cy", 20L);
    publish("brands", List.of(brand.formatted("b", 500, NOON + 1)));
    pipeline.awaitCheckpoint();
    pipeline.awaitCheckpoint();
    assertThat(pipeline.run("verify", "--all").err()).contains("Nothing differs.");
  }

  /** The first version of the table leaves the brand undeclared. */
  private static String items() {
    return KEYED.formatted(pipeline.name, "items", "price INT");
  }

  private static String sql() {
    return "--sql=" + pipeline.sql;
  }

  private static Map<String, Long> values(String feature) {
    Map<String, Long> values = new TreeMap<>();
    pipeline
        .export("user_profile")
        .forEach((user, row) -> values.put(user, row.path("stat:" + feature).asLong(-1)));
    return values;
  }

  private static String click(String user, String item, long millis) {
    return "{'user_id':'%s','event_type':'click','item':'%s','event_time':%s}"
        .formatted(user, item, NOON + millis);
  }

  private static String item(String id, long millis, int price, String brand) {
    return "{\"id\":\"%s\",\"price\":%s,\"brand\":\"%s\",\"version_time\":%s}"
        .formatted(id, price, brand, NOON + millis);
  }

  /** Publishes to one partition, so that a long list delays what follows it. */
  private static void publish(String table, List<String> rows) {
    StringSerializer text = new StringSerializer();
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(pipeline.settings.kafka(), text, text)) {
      rows.forEach(
          row -> producer.send(new ProducerRecord<>(pipeline.name + "-" + table, 0, null, row)));
    }
  }
}
