package dev.footfall.pipeline;

import static dev.footfall.pipeline.runtime.SamplePipeline.NOON;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Sends versions that depend on their key's previous one before a fill has reached that key. */
class OvertakenFillTest {
  private static final String TABLES =
      """
      CREATE TABLE clicks (user_id STRING, item INT, event_time TIMESTAMP_LTZ(3))
      WITH ('connector' = 'footfall', 'topic' = 'clicks', 'format' = 'json');
      CREATE TABLE items (id INT, user_id STRING, price INT, note STRING, PRIMARY KEY (id) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = 'items', 'format' = 'debezium-json');
      """;
  private static final String PLAIN =
      TABLES + "CREATE VIEW v AS SELECT user_id, COUNT(*) AS n FROM clicks GROUP BY user_id;";
  private static final String JOINED =
      TABLES
          + """
          CREATE VIEW v AS SELECT c.user_id, SUM(CHAR_LENGTH(i.note) + i.price) AS n FROM clicks AS c
          JOIN items FOR SYSTEM_TIME AS OF c.event_time AS i ON i.id = c.item GROUP BY c.user_id;
          """;
  private static final String AGGREGATED =
      TABLES
          + """
          CREATE VIEW v AS SELECT user_id, SUM(CHAR_LENGTH(note) + price) AS n
          FROM items GROUP BY user_id;
          """;
  private static final String NOTE = "x".repeat(3_000);
  private static final String UNCHANGED = "__debezium_unavailable_value";

  private final OperatorChain job = new OperatorChain();
  private long offset;

  @AfterEach
  void stop() throws Exception {
    job.close();
  }

  @Test
  void aNewJoinKeepsALongValueThatAnUpdateLeavesOut() throws Exception {
    upgrade(PLAIN, JOINED);

    item("u", 2, UNCHANGED);
    job.fill();
    click();

    assertThat(job.finish()).isEqualTo(Map.of("ann", "[3002]"));
  }

  @Test
  void aNewJoinCountsASecondSnapshotFromWhenItWasTaken() throws Exception {
    upgrade(PLAIN, JOINED);

    item("r", 2, NOTE);
    job.fill();
    click();

    assertThat(job.finish()).isEqualTo(Map.of("ann", "[3002]"));
  }

  @Test
  void aNewAggregateKeepsALongValueThatAnUpdateLeavesOut() throws Exception {
    upgrade(JOINED, AGGREGATED);

    item("u", 2, UNCHANGED);

    assertThat(job.finish()).isEqualTo(Map.of("ann", "[3002]"));
  }

  @Test
  void aNewAggregateCountsASecondSnapshotFromWhenItWasTaken() throws Exception {
    upgrade(JOINED, AGGREGATED);

    item("r", 2, NOTE);

    assertThat(job.finish()).isEqualTo(Map.of("ann", "[3002]"));
  }

  private void upgrade(String from, String to) throws Exception {
    job.start(from, 1);
    item("c", 1, NOTE);
    job.checkpoint();
    job.start(to, 2);
  }

  private void item(String operation, int price, String note) throws Exception {
    job.receive(
        "items",
        offset,
        "{'op':'%s','after':{'id':1,'user_id':'ann','price':%s,'note':'%s'},'source':{'lsn':%s,'ts_ms':%s}}"
            .formatted(operation, price, note, offset + 1, NOON + offset),
        NOON + offset);
    offset++;
  }

  private void click() throws Exception {
    job.receive(
        "clicks", 0, "{'user_id':'ann','item':1,'event_time':%s}".formatted(NOON + 9), NOON + 9);
  }
}
