package dev.footfall.pipeline;

import static dev.footfall.pipeline.NotedItems.AGGREGATED;
import static dev.footfall.pipeline.NotedItems.JOINED;
import static dev.footfall.pipeline.NotedItems.NOTE;
import static dev.footfall.pipeline.NotedItems.UNCHANGED;
import static dev.footfall.pipeline.runtime.SamplePipeline.NOON;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.event.Envelope;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Changes a row's primary key, while the old key's records are far behind the new key's. */
class ChangedKeysTest {
  private final OperatorChain job = new OperatorChain();
  private long offset;

  @AfterEach
  void stop() throws Exception {
    job.close();
  }

  @Test
  void aLongValueFollowsTwoChangesOfKeyThroughARestart() throws Exception {
    job.start(AGGREGATED, 1);
    write("c", 1, 1, 1, "y".repeat(5_000), List.of());
    write("c", 3, 2, 1, UNCHANGED, formerKey(1));
    write("u", 4, 2, 2, UNCHANGED, List.of());
    delete(5, 2);
    write("c", 5, 3, 2, UNCHANGED, formerKey(2));
    write("u", 6, 3, 7, UNCHANGED, List.of());
    job.checkpoint();

    job.start(AGGREGATED, 2);
    write("u", 2, 1, 1, NOTE, List.of());
    delete(3, 1);
    job.pass(Duration.ofSeconds(3));

    assertThat(job.finish()).isEqualTo(Map.of("ann", "[3007]"));
    assertThat(job.stored("items"))
        .filteredOn(version -> version.time() > NOON + 1 && !version.version().deleted())
        .hasSize(5)
        .allMatch(version -> NOTE.equals(version.values().get("note")));
  }

  @Test
  void aJoinSeesTheLongValueOnceTheOldKeyHasCome() throws Exception {
    job.start(JOINED, 1);
    job.fill();
    write("c", 2, 2, 4, UNCHANGED, formerKey(1));
    write("c", 1, 1, 1, NOTE, List.of());
    delete(2, 1);
    job.pass(Duration.ofSeconds(2));
    job.receive(
        "clicks", 0, "{'user_id':'ann','item':2,'event_time':%s}".formatted(NOON + 9), NOON + 9);

    assertThat(job.finish()).isEqualTo(Map.of("ann", "[3004]"));
  }

  @Test
  void aPartOfALongValueIsKeptAndIsNotBroughtBackOnceItIsGone() throws Exception {
    job.start(
        """
        CREATE TABLE items (id INT, user_id STRING, size INT, PRIMARY KEY (id) NOT ENFORCED)
        WITH ('connector' = 'footfall', 'topic' = 'items', 'format' = 'debezium-json', 'fields.size' = 'doc.size');
        CREATE VIEW v AS SELECT user_id, SUM(size) AS total, COUNT(*) AS n FROM items GROUP BY user_id;
        """,
        1);
    String row = "'op':'%s','after':{'id':%s,'user_id':'ann','doc':%s}";
    String unchanged = "'" + UNCHANGED + "'";
    send(row.formatted("c", 9, "{'size':100}"), 1, List.of());
    send(row.formatted("u", 9, unchanged), 2, List.of());

    send(row.formatted("c", 2, unchanged), 4, formerKey(1));
    send(row.formatted("u", 2, "{'colour':'red'}"), 5, List.of());
    send(row.formatted("u", 2, unchanged), 6, List.of());
    send(row.formatted("c", 1, "{'size':7}"), 3, List.of());
    delete(4, 1);
    job.pass(Duration.ofSeconds(2));

    assertThat(job.finish()).isEqualTo(Map.of("ann", "[100, 2]"));
  }

  @Test
  void aResentVersionGetsTheValueOfAnOriginalThatWasNotStoredYet() throws Exception {
    job.start(AGGREGATED, 1);
    write("c", 1, 1, 1, "y".repeat(5_000), List.of());
    job.writesWait = true;
    write("u", 2, 1, 1, NOTE, List.of());
    write("u", 3, 1, 2, UNCHANGED, List.of());
    delete(4, 1);
    write("u", 3, 1, 2, UNCHANGED, List.of());
    delete(4, 1);
    job.writesWait = false;
    job.pass(Duration.ofMillis(20));
    write("c", 4, 2, 2, UNCHANGED, formerKey(1));
    job.pass(Duration.ofSeconds(3));

    assertThat(job.finish()).isEqualTo(Map.of("ann", "[3002]"));
    assertThat(job.stored("items"))
        .filteredOn(version -> version.time() == NOON + 3)
        .map(version -> version.values().get("note"))
        .containsExactly(NOTE, NOTE);
  }

  @Test
  void aKeyThatIsUsedAgainDoesNotGetItsEarlierRowsValue() throws Exception {
    job.start(AGGREGATED, 1);
    write("c", 1, 2, 1, "short", List.of());
    job.checkpoint();

    job.start(AGGREGATED, 1);
    job.writesWait = true;
    write("c", 2, 1, 1, NOTE, List.of());
    delete(3, 2);
    delete(4, 1);
    write("c", 4, 2, 1, UNCHANGED, formerKey(1));
    write("u", 5, 2, 6, UNCHANGED, List.of());
    job.writesWait = false;
    job.pass(Duration.ofSeconds(2));

    assertThat(job.finish()).isEqualTo(Map.of("ann", "[3006]"));
  }

  private static List<Envelope.Header> formerKey(int id) {
    return List.of(
        new Envelope.Header("__debezium.oldkey", ("{\"id\":" + id + "}").getBytes(UTF_8)));
  }

  private void write(
      String operation, int lsn, int id, int price, String note, List<Envelope.Header> headers)
      throws Exception {
    String row = "{'id':%s,'user_id':'ann','price':%s,'note':'%s'}".formatted(id, price, note);
    send("'op':'%s','after':%s".formatted(operation, row), lsn, headers);
  }

  private void delete(int lsn, int id) throws Exception {
    send("'op':'d','before':{'id':%s}".formatted(id), lsn, List.of());
  }

  private void send(String change, int lsn, List<Envelope.Header> headers) throws Exception {
    job.receive(
        "items",
        offset++,
        "{%s,'source':{'lsn':%s,'ts_ms':%s}}".formatted(change, lsn, NOON + lsn),
        new Envelope(null, headers, NOON + lsn, null));
  }
}
