package dev.footfall.pipeline;

import static dev.footfall.pipeline.runtime.SamplePipeline.HOUR;
import static dev.footfall.pipeline.runtime.SamplePipeline.NOON;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Follows joined events through the operators. Times are in milliseconds after noon. */
class JoinedEventsTest {
  private static final String TABLES =
      """
      CREATE TABLE clicks (user_id STRING, item STRING, event_time TIMESTAMP_LTZ(3))
      WITH ('connector' = 'footfall', 'topic' = 'clicks', 'format' = 'json');
      CREATE TABLE items (item STRING, user_id STRING, price INT, brand STRING, version_time TIMESTAMP_LTZ(3), PRIMARY KEY (item) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = 'items', 'format' = 'json');
      CREATE TABLE brands (brand STRING, stars INT, version_time TIMESTAMP_LTZ(3), PRIMARY KEY (brand) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = 'brands', 'format' = 'json');
      """;
  private static final String ITEMS =
      " LEFT JOIN items FOR SYSTEM_TIME AS OF c.event_time AS i ON i.item = c.item";
  private static final String BRANDS =
      ITEMS + " LEFT JOIN brands FOR SYSTEM_TIME AS OF c.event_time AS b ON b.brand = i.brand";
  private static final long LATER = NOON + HOUR;

  private final OperatorChain job = new OperatorChain();
  private final Map<String, Long> offsets = new HashMap<>();

  @AfterEach
  void stop() throws Exception {
    job.close();
  }

  @Test
  void eachEventSeesItsOwnTimeAmongThousandsOfVersionsThroughARescale() throws Exception {
    String file = file("SUM(i.price) AS spent", ITEMS);
    job.start(file, 2);
    Random random = new Random(1);
    TreeMap<Integer, Integer> prices = new TreeMap<>();
    for (int i = 0; i < 3_000; i++) {
      int time = 10 + random.nextInt(5_000);
      prices.put(time, random.nextInt(1_000));
      item("hat", time, "'price':" + prices.get(time), LATER);
    }
    job.checkpoint();

    job.start(file, 3);
    Map<String, String> expected = new TreeMap<>();
    for (int time = 0; time < 5_100; time += 17) {
      click("u" + time, "hat", time, LATER);
      expected.put(
          "u" + time,
          "[" + (time < prices.firstKey() ? null : prices.floorEntry(time).getValue()) + ", 1]");
    }

    assertThat(job.finish()).isEqualTo(expected);
  }

  @Test
  void aLateVersionIsCountedAndCorrectsNothingEvenForNewFeatures() throws Exception {
    job.start(file("SUM(i.price) AS spent", ITEMS), 1);
    item("hat", 0, "'price':5,'brand':'old'", LATER);
    click("ann", "hat", 20, LATER);
    item("hat", 10, "'price':70,'brand':'new'", LATER);
    item("hat", 10, "'price':70,'brand':'new'", LATER);
    item("hat", 30, "'price':900,'brand':'new'", LATER);
    assertThat(job.lateVersions()).isEqualTo(1);
    job.checkpoint();

    job.start(file("MAX(i.price) AS most", ITEMS), 2);
    assertThat(job.finish()).isEqualTo(Map.of("ann", "[5, 1]"));
    assertThat(job.lookedUp).isZero();

    job.start(file("MAX(i.brand) AS brand", ITEMS), 1);
    assertThat(job.finish()).isEqualTo(Map.of("ann", "[old, 1]"));
  }

  @Test
  void aReplayHidesWhatTheBrokerAppendedAfterTheEvent() throws Exception {
    job.start(file("SUM(i.price) AS spent", ITEMS), 1);
    item("hat", 0, "'price':5", LATER);
    item("hat", 10, "'price':70", LATER + 2);

    click("ann", "hat", 20, LATER + 1);
    click("bob", "hat", 20, LATER + 2);

    assertThat(job.finish()).isEqualTo(Map.of("ann", "[5, 1]", "bob", "[70, 1]"));
  }

  @Test
  void joinsThatAnUpgradeAddsAreFilledFromTheStoredVersionsAndThenKept() throws Exception {
    job.start(file("COUNT(c.item) AS items", ""), 1);
    item("hat", 0, "'price':5,'brand':'a'", LATER);
    item("hat", 10, "'price':70,'brand':'b'", LATER);
    send("brands", "{'brand':'a','stars':1,'version_time':" + NOON + "}", LATER);
    send("brands", "{'brand':'b','stars':20,'version_time':" + NOON + "}", LATER);
    for (String item : List.of("'hat'", "'unlisted'", "null")) {
      send(
          "clicks", "{'user_id':'ann','item':%s,'event_time':%s}".formatted(item, NOON + 9), LATER);
    }
    click("ann", "hat", 10, LATER);
    job.checkpoint();

    job.start(file("SUM(i.price) AS spent, SUM(b.stars) AS stars", BRANDS), 3);
    assertThat(job.finish()).isEqualTo(Map.of("ann", "[75, 21, 4]"));
    assertThat(job.lookedUp).isEqualTo(4);

    job.start(file("SUM(i.price) AS spent, SUM(b.stars) AS stars", BRANDS), 2);
    item("hat", 5, "'price':900,'brand':'b'", LATER);
    click("ann", "hat", 6, LATER);
    job.checkpoint();
    job.start(file("SUM(i.price * b.stars) AS weighted", BRANDS), 1);
    assertThat(job.finish()).isEqualTo(Map.of("ann", "[%s, 5]".formatted(5 + 70 * 20 + 900 * 20)));
    assertThat(job.lookedUp).isEqualTo(4);
  }

  @Test
  void anErasedUsersVersionHidesTheOlderOnesAndIsNotSeen() throws Exception {
    job.start(file("SUM(i.price) AS spent", ITEMS), 1);
    item("hat", 0, "'price':5,'user_id':'bob'", LATER);
    item("hat", 10, "'price':70,'user_id':'eve'", LATER);

    job.metadata.erase("eve", LATER);
    click("ann", "hat", 9, LATER);
    click("ann", "hat", 10, LATER);

    assertThat(job.finish()).isEqualTo(Map.of("ann", "[5, 2]"));
  }

  private static String file(String features, String joins) {
    return TABLES
        + "CREATE VIEW v AS SELECT c.user_id, %s, COUNT(*) AS n FROM clicks AS c %s GROUP BY c.user_id;"
            .formatted(features, joins);
  }

  private void item(String item, long time, String columns, long appendedAt) throws Exception {
    send(
        "items",
        "{'item':'%s','version_time':%s,%s}".formatted(item, NOON + time, columns),
        appendedAt);
  }

  private void click(String user, String item, long time, long appendedAt) throws Exception {
    send(
        "clicks",
        "{'user_id':'%s','item':'%s','event_time':%s}".formatted(user, item, NOON + time),
        appendedAt);
  }

  private void send(String table, String json, long appendedAt) throws Exception {
    job.receive(table, offsets.merge(table, 1L, Long::sum) - 1, json, appendedAt);
  }
}
