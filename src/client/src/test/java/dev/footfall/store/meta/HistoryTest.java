package dev.footfall.store.meta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.event.Position;
import dev.footfall.time.TimeWindow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Tests which stream counts at each offset of one partition, as a topic is read, read again and
 * skipped.
 */
class HistoryTest {
  private static final String ORIGIN = "topic-id";
  private static final History FIRST =
      read(History.empty(TableKey.first("main")), 1, 0).reaching(at(100), Segment.End.UNKNOWN);

  @Test
  void aReplayReplacesOnlyWhatItReads() {
    History replaying = read(FIRST, 2, 40);
    assertThat(counting(replaying, 39)).containsExactly(1);
    assertThat(counting(replaying, 90)).containsExactly(2);

    History stoppedHalfWay = replaying.reaching(at(60), Segment.End.EXACT);
    assertThat(counting(stoppedHalfWay, 59)).containsExactly(2);
    assertThat(counting(stoppedHalfWay, 60)).containsExactly(1);
  }

  @Test
  void restoringAnEarlierSavepointMakesItsStreamCountAgain() {
    History undone =
        read(FIRST, 2, 0).reaching(at(120), Segment.End.UNKNOWN).then(FIRST.segments());
    assertThat(counting(undone, 99)).containsExactly(1);
    assertThat(counting(undone, 100)).containsExactly(2);
  }

  @Test
  void segmentsThatAreWhollyReplacedAreForgotten() {
    History replaced = read(read(FIRST, 2, 0).reaching(at(100), Segment.End.EXACT), 2, 100);
    assertThat(replaced.segments()).map(Segment::stream).containsExactly(2, 2);
  }

  @Test
  void whatWasStoredAfterTheLastCheckpointCountsOnlyForItsOwnPipeline() {
    assertThat(counting(FIRST, 105)).containsExactly(1);
    History other =
        new History(
            "other",
            0,
            FIRST.streams(),
            FIRST.segments(),
            List.of(),
            Set.of(),
            History.Reader.NONE);
    assertThat(counting(other, 105)).isEmpty();
  }

  @Test
  void unreadOffsetsAreFoundOnceAndMakeWindowsIncomplete() {
    assertThat(FIRST.unread(ORIGIN, Map.of(), at(100))).isEmpty();
    assertThat(FIRST.unread(ORIGIN, Map.of(), at(101))).containsExactly(0);
    History lost = FIRST.with(Gap.ofRetention(ORIGIN, at(101), Set.of(0), at(1_000), 500));
    assertThat(lost.unread(ORIGIN, Map.of(), at(101))).isEmpty();
    assertThat(Completeness.ofGaps(lost).completeFrom(TimeWindow.LIFETIME))
        .isEqualTo(TimeWindow.NEVER);
  }

  @Test
  void aLifetimeBeginsWhereThePipelineDoesAndABackfillMakesUpForAGap() {
    History late = FIRST.with(Gap.ofRetention(ORIGIN, at(5), Set.of(0), at(1_000), Gap.BEGINNING));
    assertThat(Completeness.ofGaps(late).completeFrom(TimeWindow.LIFETIME))
        .isEqualTo(Long.MIN_VALUE);
    assertThat(Completeness.ofGaps(late).beginning()).isEqualTo(1_000 + 300_000);
    assertThat(Completeness.ofGaps(late.with(load(999))).beginning()).isEqualTo(1_000 + 300_000);
    assertThat(Completeness.ofGaps(late.with(load(1_000))).beginning()).isEqualTo(Long.MIN_VALUE);
  }

  @Test
  void aBackfillMakesUpOnlyForTheDaysThatItHas() {
    StoredStream june =
        StoredStream.ofLayout1Load(
            "shop",
            null,
            new StoredStream.Load("default", 9_000_000, 8_000_000, 8_500_000, 0, true));
    History lost = FIRST.with(Gap.ofRetention(ORIGIN, at(101), Set.of(0), at(1_000), 500));
    assertThat(Completeness.ofGaps(lost.with(june)).lost()).isEqualTo(1_000 + 300_000);
    assertThat(Completeness.ofGaps(lost.with(load(1_000))).lost()).isEqualTo(Long.MIN_VALUE);
    History late =
        FIRST.with(Gap.ofRetention(ORIGIN, at(5), Set.of(0), at(9_000_000), Gap.BEGINNING));
    assertThat(Completeness.ofGaps(late.with(june)).beginning()).isEqualTo(7_999_999);
  }

  @Test
  void onlyEventsThatAreNeededCanHaveExpired() {
    History replayed = read(FIRST, 2, 0);
    Duration ttl = Duration.ofDays(1);
    assertThat(Completeness.ofExpiry(FIRST, HistoryExtent.all(FIRST), ttl).expired()).isPositive();
    assertThat(Completeness.ofExpiry(replayed, HistoryExtent.below(replayed, at(0)), ttl).expired())
        .isNegative();
  }

  private static StoredStream load(long cutOver) {
    return StoredStream.ofLayout1Load("shop", null, StoredStream.Load.ofLayout1(cutOver, 0));
  }

  private static History read(History history, int stream, long from) {
    return history
        .with(SampleStreams.stream(stream))
        .then(List.of(new Segment(stream, ORIGIN, at(from), Map.of(), Segment.End.OPEN, 0)));
  }

  private static Map<Integer, Long> at(long offset) {
    return Map.of(0, offset);
  }

  private static List<Integer> counting(History history, long offset) {
    return history.streams().stream()
        .filter(stream -> history.includes(stream, new Position(0, offset)))
        .map(StoredStream::id)
        .toList();
  }
}
