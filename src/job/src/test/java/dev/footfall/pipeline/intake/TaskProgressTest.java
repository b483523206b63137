package dev.footfall.pipeline.intake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.pipeline.intake.TaskProgress.Status;
import dev.footfall.pipeline.source.LogPartition;
import dev.footfall.pipeline.source.TopicProbe.Answer;
import dev.footfall.pipeline.source.TopicProbe.PartitionOffsets;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TaskProgressTest {
  private static final long START = 90_000;
  private static final long NOW = 100_000;
  private static final PartitionOffsets AT_END = new PartitionOffsets(10, 10, 10, true);

  // Both have the number 0, in two tables.
  private static final LogPartition FIRST = new LogPartition(0, 0);
  private static final LogPartition SECOND = new LogPartition(1, 0);

  private final TaskProgress progress = new TaskProgress(START);
  private final PartitionProgress first = progress.partition(FIRST, 10);

  @BeforeEach
  void readTwoPartitions() {
    first.newest = 500;
    progress.partition(SECOND, 10).newest = 900;
  }

  @Test
  void aPartitionWithABacklogHoldsTheWatermark() {
    assertThat(read(backlog(25), NOW)).isEqualTo(new Status(500, false, 15));
  }

  @Test
  void aPartitionThatIsReadToItsEndDoesNot() {
    Answer answer = new Answer(NOW, Map.of(FIRST, AT_END, SECOND, backlog(11)));

    assertThat(progress.status(answer, NOW)).isEqualTo(new Status(900, false, 1));
  }

  @Test
  void aTableThatHasNeverHadARecordHoldsItOnlyUntilTheBrokersSaySo() {
    LogPartition quiet = new LogPartition(2, 0);
    progress.partition(quiet, 0);
    PartitionOffsets empty = new PartitionOffsets(0, 0, 0, true);

    assertThat(
            progress
                .status(new Answer(NOW, Map.of(FIRST, AT_END, SECOND, AT_END)), NOW)
                .watermark())
        .isLessThan(500);
    assertThat(
            progress
                .status(new Answer(NOW, Map.of(FIRST, AT_END, SECOND, AT_END, quiet, empty)), NOW)
                .watermark())
        .isEqualTo(NOW);
  }

  @Test
  void theWatermarkIsTheWallClockOnlyWhileTheBrokersSayThatAllIsRead() {
    Answer answer = new Answer(NOW, Map.of(FIRST, AT_END, SECOND, AT_END));

    assertThat(progress.status(null, NOW).watermark()).isEqualTo(500);
    assertThat(progress.status(answer, NOW + 300).watermark()).isEqualTo(NOW + 300);
    assertThat(progress.status(answer, NOW + 3_000).watermark()).isEqualTo(NOW);
  }

  @Test
  void aSteadyFlowOfOldEventsDoesNotHoldTheWatermark() {
    read(backlog(11), NOW);
    first.read(10, NOW + 10);

    assertThat(read(backlog(12), NOW + 250).watermark()).isEqualTo(NOW);
  }

  @Test
  void recordsBehindAnOpenTransactionAreUnread() {
    read(AT_END, NOW);

    assertThat(read(new PartitionOffsets(40, 10, 10, true), NOW + 70_000))
        .isEqualTo(new Status(NOW, false, 30));
    assertThat(first.currentAt()).isEqualTo(NOW);
    assertThat(first.readableAt()).isEqualTo(NOW + 70_000);
  }

  @Test
  void aProducerThatAlwaysHasATransactionOpenDelaysTheClockByOneTransaction() {
    read(new PartitionOffsets(12, 10, 10, true), NOW);
    first.read(10, NOW + 5_000);

    // Offset 11 has been aborted, 12 is a marker, and the next transaction begins at 13.
    assertThat(read(new PartitionOffsets(20, 13, 11, true), NOW + 5_250))
        .isEqualTo(new Status(NOW, false, 7));
  }

  @Test
  void aBacklogOfUnknownAgeIsNotCurrentUntilItIsRead() {
    first.read(10, NOW);
    assertThat(first.currentAt()).isEqualTo(PartitionProgress.UNKNOWN);

    read(backlog(13), NOW);
    first.read(11, NOW + 1_000);
    read(backlog(14), NOW + 1_000);
    assertThat(first.currentAt()).isEqualTo(PartitionProgress.UNKNOWN);

    first.read(12, NOW + 2_000);
    read(backlog(15), NOW + 2_000);
    assertThat(first.currentAt()).isEqualTo(NOW);
  }

  @Test
  void aBacklogWithAppendTimesIsCurrentUpToThem() {
    first.read(10, START - 60_000);

    assertThat(first.currentAt()).isEqualTo(START - 60_000);
  }

  @Test
  void aTaskWithNoPartitionGoesIdleAndMovesNoClock() {
    TaskProgress none = new TaskProgress(START);

    assertThat(none.status(null, START + 1).idle()).isFalse();
    assertThat(none.status(new Answer(NOW, Map.of()), NOW))
        .isEqualTo(new Status(Long.MIN_VALUE, true, 0));
  }

  @Test
  void aRecordHasWaitedSinceTheBrokersFirstShowedIt() {
    read(backlog(11), NOW);

    assertThat(first.read(10, NOW + 4_000)).isEqualTo(NOW);
    assertThat(first.read(11, NOW + 4_000)).isEqualTo(NOW + 4_000);
  }

  private Status read(PartitionOffsets ofFirst, long wall) {
    return progress.status(new Answer(wall, Map.of(FIRST, ofFirst, SECOND, AT_END)), wall);
  }

  private PartitionOffsets backlog(long end) {
    return new PartitionOffsets(end, end, first.nextOffset, false);
  }
}
