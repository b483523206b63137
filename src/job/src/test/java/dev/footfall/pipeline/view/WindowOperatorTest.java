package dev.footfall.pipeline.view;

import static dev.footfall.pipeline.runtime.SamplePipeline.MIDNIGHT;
import static dev.footfall.pipeline.runtime.SamplePipeline.NOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.footfall.config.Settings;
import dev.footfall.pipeline.runtime.InMemoryMetadata;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.ParallelHarness;
import dev.footfall.pipeline.runtime.ParallelHarness.Checkpoint;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.SamplePipeline;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.pipeline.wire.WireType;
import dev.footfall.schema.Profile;
import dev.footfall.store.meta.Revisions;
import dev.footfall.window.AggregateInput;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In these tests a row reads as {@code [total amount, number of events today]}. */
class WindowOperatorTest {
  private static final BitSet NO_MEASURES = new BitSet();
  private static final BitSet BOTH_MEASURES = BitSet.valueOf(new long[] {0b11});

  private final InMemoryMetadata metadata = new InMemoryMetadata();
  private final ParallelHarness<WindowInput, Profile> windows =
      new ParallelHarness<>(
          () ->
              new WindowOperator(
                  SamplePipeline.DEFINITIONS,
                  SamplePipeline.DEFINITIONS.views().get(0),
                  Settings.DEFAULTS,
                  RunMode.STREAMING,
                  JobRole.STANDALONE,
                  metadata.factory()),
          WindowInput::key,
          WireType.chained(Profile.class));

  /** The last row of each user that {@link #rows} has collected so far. */
  private final Map<String, String> table = new HashMap<>();

  @AfterEach
  void stop() throws Exception {
    windows.close();
  }

  @Test
  void aRestoreCountsEachReplayedEventOnce() throws Exception {
    start(1);
    send("ann", NOON, 5);
    send("ann", NOON, 7);
    Checkpoint checkpoint = windows.checkpoint();
    assertThat(rows()).isEqualTo(Map.of("ann", "[12, 2]"));
    send("ann", NOON, 100);

    restore(checkpoint, 1);
    send("ann", NOON, 100);

    assertThat(flushedRows()).isEqualTo(Map.of("ann", "[112, 3]"));
  }

  @Test
  void aRestoreDoesNotTurnTheClockBack() throws Exception {
    start(1);
    advanceTo(MIDNIGHT);

    restore(windows.checkpoint(), 1);
    advanceTo(NOON);
    send("ann", NOON, 5);

    assertThat(flushedRows()).isEqualTo(Map.of("ann", "[5, 0]"));
  }

  @ParameterizedTest
  @CsvSource({"2, 3", "3, 1"})
  void rescalingMovesEachKeysStateAndExpiryTimer(int before, int after) throws Exception {
    Map<String, String> today = new HashMap<>();
    Map<String, String> tomorrow = new HashMap<>();
    start(before);
    for (int i = 0; i < 30; i++) {
      send("user" + i, NOON, i);
    }

    restore(windows.checkpoint(), after);
    for (int i = 0; i < 30; i++) {
      // The odd users get no further event, so only their restored timers can expire their rows.
      if (i % 2 == 0) {
        send("user" + i, NOON, 100);
        today.put("user" + i, "[" + (100 + i) + ", 2]");
      }
      tomorrow.put("user" + i, "[" + (i % 2 == 0 ? 100 + i : i) + ", 0]");
    }
    assertThat(flushedRows()).isEqualTo(today);

    advanceTo(MIDNIGHT);
    endInput();
    assertThat(rows()).isEqualTo(tomorrow);
  }

  @Test
  void anErasedUserStartsFromNothingAndEventsInFlightAreDropped() throws Exception {
    start(1);
    send("ann", NOON, 5);
    send("bob", NOON, 3);
    assertThat(flushedRows()).isEqualTo(Map.of("ann", "[5, 1]", "bob", "[3, 1]"));
    table.clear();

    long erasedAt = erase("ann");
    send("ann", NOON, 7);
    windows.send(new WindowInput.Past(input("ann", NOON, 9), BOTH_MEASURES));
    send("bob", NOON, 4);
    assertThat(flushedRows()).isEqualTo(Map.of("bob", "[7, 2]"));

    send("ann", erasedAt, 100);
    assertThat(flushedRows()).containsEntry("ann", "[100, 1]");
  }

  @Test
  void aCheckpointFromBeforeAnErasureDoesNotBringTheRowBack() throws Exception {
    start(1);
    send("ann", NOON, 5);
    send("bob", NOON, 3);
    Checkpoint checkpoint = windows.checkpoint();
    erase("ann");

    restore(checkpoint, 1);
    advanceTo(MIDNIGHT);
    endInput();

    assertThat(rows()).isEqualTo(Map.of("bob", "[3, 0]"));
  }

  @Test
  void noRowIsWrittenWithoutATrustedCopyOfTheErasures() throws Exception {
    RuntimeException failure = new IllegalStateException();
    start(1);
    metadata.failPoller(failure);

    assertThatThrownBy(() -> send("ann", NOON, 5)).isSameAs(failure);
    assertThatThrownBy(windows::checkpoint).isSameAs(failure);
    assertThat(rows()).isEmpty();
  }

  @Test
  void readersLearnOfAFinishedFillOnlyOnceACheckpointHasCompleted() throws Exception {
    windows.start(1);
    signal(new WindowInput.Begin("", 4, true, BOTH_MEASURES, new ViewClock.Anchor(NOON, 0)));
    windows.send(new WindowInput.Past(input("ann", NOON, 5), BOTH_MEASURES));
    send("ann", NOON, 7);
    Checkpoint duringFill = windows.checkpoint();
    assertThat(rows()).isEqualTo(Map.of("ann", "[null, null]"));

    signal(new WindowInput.End("", 1));
    windows.runTimersUntil(() -> rows().equals(Map.of("ann", "[12, 2]")));
    windows.complete(duringFill);
    assertThat(metadata.reportedRevisions).containsExactly(Revisions.UNFILLED);

    windows.runTimersUntil(
        () -> {
          windows.complete(windows.checkpoint());
          return metadata.reportedRevisions.size() > 1;
        });
    assertThat(metadata.reportedRevisions).containsExactly(Revisions.UNFILLED, 4L);
  }

  @Test
  void aRepairRequestIsFetchedAfterACheckpointAndRewritesTheRow() throws Exception {
    start(1);
    send("ann", NOON, 5);
    flushedRows();
    table.clear();

    metadata.repairRequests.add("ann");
    windows.complete(windows.checkpoint());
    windows.runTimersUntil(() -> !rows().isEmpty());

    assertThat(rows()).isEqualTo(Map.of("ann", "[5, 1]"));
  }

  private void start(int parallelism) throws Exception {
    windows.start(parallelism);
    signal(new WindowInput.Begin("", 0, true, NO_MEASURES, new ViewClock.Anchor(NOON, 0)));
  }

  private void restore(Checkpoint checkpoint, int parallelism) throws Exception {
    table.clear();
    windows.restore(checkpoint, parallelism);
    signal(new WindowInput.Begin("", 0, false, NO_MEASURES, ViewClock.Anchor.NONE));
  }

  private void signal(WindowInput.Signal signal) throws Exception {
    for (String anchor : ParallelHarness.KEY_GROUPS.anchors()) {
      windows.send(signal.to(anchor, 1));
    }
  }

  private void send(String user, long time, long amount) throws Exception {
    windows.send(new WindowInput.Live(input(user, time, amount), System.currentTimeMillis()));
  }

  private static AggregateInput input(String user, long time, long amount) {
    return SamplePipeline.event(user, "id", time, amount).inputs().get(0).input();
  }

  private void advanceTo(long instant) throws Exception {
    for (var task : windows.tasks()) {
      task.processWatermark(new Watermark(instant));
    }
  }

  /** Makes the tasks write every row that is due. */
  private void endInput() throws Exception {
    for (var task : windows.tasks()) {
      task.endInput();
    }
  }

  /** Erases the user as of the next millisecond, and returns that instant once it has passed. */
  private long erase(String user) {
    long instant = System.currentTimeMillis() + 1;
    metadata.erase(user, instant);
    await().until(() -> System.currentTimeMillis() > instant);
    return instant;
  }

  /** Returns the rows after a checkpoint, which makes the tasks write all changed keys. */
  private Map<String, String> flushedRows() throws Exception {
    windows.checkpoint();
    return rows();
  }

  private Map<String, String> rows() {
    for (Profile row : windows.takeOutput()) {
      table.put(row.key().get(0), Arrays.toString(row.values()));
    }
    return table;
  }
}
