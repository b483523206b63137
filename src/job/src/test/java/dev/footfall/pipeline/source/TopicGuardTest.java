package dev.footfall.pipeline.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.store.meta.Completeness;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.SampleStreams;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.TableKey;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TopicGuardTest {
  /** The history of a pipeline that first started at offset 10, when the end offset was 100. */
  private static final History STARTED =
      History.empty(TableKey.first("main"))
          .with(SampleStreams.stream(1))
          .then(List.of(new Segment(1, "topic-id", at(10), Map.of(), Segment.End.OPEN, 0)))
          .with(new History.Reader("topic-id", Map.of(), List.of(), at(10), at(100), 0, 0));

  @Test
  void recordsOlderThanThePipelineAreSkippedAndRecordedAsAGap() {
    History skipped = TopicGuard.withStartAt(STARTED, at(20), at(50), at(1_000));
    assertThat(skipped.reader().start()).isEqualTo(at(50));
    assertThat(Completeness.ofGaps(skipped).beginning()).isPositive();
  }

  @Test
  void recordsNewerThanThePipelineAreNotSkipped() {
    assertThat(TopicGuard.withStartAt(STARTED, at(20), at(101), at(1_000))).isEqualTo(STARTED);
  }

  @Test
  void recordsThatAnEarlierJobHasStoredAreSkippedWithNoLoss() {
    History replay = STARTED.reaching(at(500), Segment.End.EXACT).then(STARTED.segments());
    History skipped = TopicGuard.withStartAt(replay, at(20), at(300), at(1_000));
    assertThat(skipped.reader().start()).isEqualTo(at(300));
    assertThat(skipped.gaps()).isEmpty();
    assertThat(
            HistoryExtent.below(skipped, at(300))
                .exceeds(HistoryExtent.below(replay, at(20)), skipped))
        .isTrue();
  }

  private static Map<Integer, Long> at(long offset) {
    return Map.of(0, offset);
  }
}
