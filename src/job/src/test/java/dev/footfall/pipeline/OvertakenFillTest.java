package dev.footfall.pipeline;

import static dev.footfall.pipeline.NotedItems.AGGREGATED;
import static dev.footfall.pipeline.NotedItems.JOINED;
import static dev.footfall.pipeline.NotedItems.NOTE;
import static dev.footfall.pipeline.NotedItems.PLAIN;
import static dev.footfall.pipeline.NotedItems.UNCHANGED;
import static dev.footfall.pipeline.runtime.SamplePipeline.NOON;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Sends versions that depend on their key's previous one before a fill has reached that key. */
class OvertakenFillTest {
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
