package dev.footfall.writer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.store.hbase.RowWrite;
import java.util.List;
import org.junit.jupiter.api.Test;

class WriteBufferTest {
  private final WriteBuffer buffer = new WriteBuffer(0, WriteBuffer.Batching.LARGE);

  @Test
  void aFlushEndsOnlyWhenEveryEarlierBatchIsAcknowledgedInWhateverOrder() {
    add("a", "b", "a");
    WriteBuffer.Batch first = buffer.take(0);
    add("a", "c");
    long flush = buffer.startFlush();
    WriteBuffer.Batch second = buffer.take(0);
    add("d");
    buffer.take(0);

    buffer.acknowledge(second);
    assertThat(buffer.acknowledged()).isLessThan(flush);

    buffer.acknowledge(first);
    assertThat(buffer.acknowledged()).isEqualTo(flush);
  }

  @Test
  void aFlushHurriesTheRowsBeforeItButNotLaterOnes() {
    add("a");
    buffer.take(0);
    add("b");
    assertThat(buffer.nanosUntilDue(0)).isPositive();

    buffer.startFlush();
    assertThat(buffer.nanosUntilDue(0)).isZero();

    buffer.take(0);
    add("c");
    assertThat(buffer.nanosUntilDue(0)).isPositive();
  }

  private void add(String... rows) {
    for (String row : rows) {
      buffer.add(EventWriter.indexRow(row.getBytes(UTF_8)));
    }
  }

  @Test
  void anOrderedBatchWaitsForTheOneBeforeIt() {
    WriteBuffer ordered = new WriteBuffer(0, WriteBuffer.Batching.IN_ORDER);
    ordered.add(new RowWrite(new byte[] {1}, List.of()));
    WriteBuffer.Batch first = ordered.take(0);
    ordered.add(new RowWrite(new byte[] {2}, List.of()));
    ordered.startFlush();

    assertThat(ordered.nanosUntilDue(0)).isEqualTo(WriteBuffer.NEVER);
    ordered.acknowledge(first);
    assertThat(ordered.nanosUntilDue(0)).isNotPositive();
  }
}
