package dev.footfall.pipeline.intake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.pipeline.intake.TaskProgress.Reading;
import dev.footfall.pipeline.source.TopicProbe.Answer;
import dev.footfall.pipeline.source.TopicProbe.Extent;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TaskProgressTest {
  private static final long NOW = 100_000;
  private static final Extent DRAINED = new Extent(10, 10, true);

  private final TaskProgress progress = new TaskProgress(0);

  @BeforeEach
  void readTwoPartitions() {
    progress.partition(0, 10).newest = 500;
    progress.partition(1, 10).newest = 900;
  }

  @Test
  void aPartitionWithABacklogHoldsTheWatermark() {
    Answer answer = new Answer(NOW, Map.of(0, new Extent(25, 10, false), 1, DRAINED));
    assertThat(progress.read(answer, NOW)).isEqualTo(new Reading(500, false, 15));
  }

  @Test
  void aDrainedPartitionDoesNot() {
    Answer answer = new Answer(NOW, Map.of(0, DRAINED, 1, new Extent(11, 10, false)));
    assertThat(progress.read(answer, NOW)).isEqualTo(new Reading(900, false, 1));
  }

  @Test
  void itIsQuietOnlyWhileTheBrokersKeepSayingSo() {
    Answer answer = new Answer(NOW, Map.of(0, DRAINED, 1, DRAINED));
    assertThat(progress.read(answer, NOW + 300).quiet()).isTrue();
    assertThat(progress.read(answer, NOW + 3_000).quiet()).isFalse();
    assertThat(progress.read(null, NOW).quiet()).isFalse();
  }

  @Test
  void aRecordHasWaitedSinceTheBrokersFirstShowedIt() {
    progress.read(new Answer(NOW, Map.of(0, new Extent(11, 10, false))), NOW);
    assertThat(progress.partition(0, 10).read(10, NOW + 4_000)).isEqualTo(NOW);
    assertThat(progress.partition(0, 11).read(11, NOW + 4_000)).isEqualTo(NOW + 4_000);
  }
}
