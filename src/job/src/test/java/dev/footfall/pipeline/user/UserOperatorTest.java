package dev.footfall.pipeline.user;

import static dev.footfall.pipeline.runtime.SamplePipeline.FIRST_OFFSET;
import static dev.footfall.pipeline.runtime.SamplePipeline.HOUR;
import static dev.footfall.pipeline.runtime.SamplePipeline.MIDNIGHT;
import static dev.footfall.pipeline.runtime.SamplePipeline.NOON;
import static dev.footfall.pipeline.runtime.SamplePipeline.event;
import static dev.footfall.pipeline.runtime.SamplePipeline.storedEvent;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.config.Settings;
import dev.footfall.pipeline.runtime.EventWrite;
import dev.footfall.pipeline.runtime.InMemoryMetadata;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.ParallelHarness;
import dev.footfall.pipeline.runtime.ParallelHarness.Checkpoint;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.pipeline.runtime.SamplePipeline;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.pipeline.wire.WireType;
import dev.footfall.store.meta.HistoryExtent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UserOperatorTest {
  private InMemoryMetadata metadata = new InMemoryMetadata();
  private final ParallelHarness<UserInput, EventWrite> users =
      new ParallelHarness<>(
          () ->
              new UserOperator(
                  SamplePipeline.DEFINITIONS,
                  Settings.DEFAULTS,
                  RunMode.STREAMING,
                  JobRole.STANDALONE,
                  SamplePipeline.START,
                  metadata.factory()),
          UserInput::user,
          WireType.chained(EventWrite.class));

  @AfterEach
  void stop() throws Exception {
    users.close();
  }

  @Test
  void aRestoreRemembersTheIdsIndexRowsAndCountsOfTheCheckpoint() throws Exception {
    users.start(1);
    users.send(event("ann", "a", NOON, 5));
    Checkpoint checkpoint = users.checkpoint();
    users.send(event("ann", "b", NOON + 1, 5));
    assertThat(writes()).containsExactly("ann a indexed", "ann b");

    users.restore(checkpoint, 1);
    users.send(event("ann", "a", NOON, 5));
    users.send(event("ann", "b", NOON + 1, 5));
    users.send(event("ann", "c", MIDNIGHT, 5));

    assertThat(writes()).containsExactly("ann b", "ann c indexed");
    assertThat(keysSentToView()).containsExactly("ann", "ann");
    assertThat(users.report())
        .extracting(RunReport::accepted, RunReport::duplicate)
        .containsExactly(3L, 1L);
  }

  @ParameterizedTest
  @CsvSource({"2, 3", "3, 1"})
  void rescalingMovesEachUsersStateToItsNewTask(int before, int after) throws Exception {
    List<String> names = IntStream.range(0, 30).mapToObj(i -> "user" + i).toList();
    users.start(before);
    for (String user : names) {
      users.send(event(user, "a", NOON, 5));
    }

    users.restore(users.checkpoint(), after);
    for (String user : names) {
      users.send(event(user, "a", NOON, 5));
      users.send(event(user, "b", NOON, 5));
    }

    assertThat(writes())
        .containsExactlyInAnyOrderElementsOf(names.stream().map(user -> user + " b").toList());
    assertThat(users.report())
        .extracting(RunReport::accepted, RunReport::duplicate)
        .containsExactly(60L, 30L);
  }

  @Test
  void idsAreDroppedAsTheRuleSaysForQuietAndBusyUsersAcrossRestores() throws Exception {
    Random random = new Random(17);
    Map<String, List<Long>> accepted = new HashMap<>();
    List<String> expected = new ArrayList<>();
    List<String> written = new ArrayList<>();
    users.start(1);
    for (int i = 1; i <= 150_000; i++) {
      // The busy user overflows every level, and the quiet ones overflow the cache.
      boolean busy = i % 3 != 0;
      String user = busy ? "busy" : "user" + random.nextInt(20_000);
      String id = "id" + random.nextInt(busy ? 70_000 : 2);
      long time = NOON + random.nextInt(busy ? 4 : 20) * 12 * HOUR + random.nextInt(2);
      List<Long> times = accepted.computeIfAbsent(user + " " + id, key -> new ArrayList<>());
      if (times.stream().allMatch(other -> Math.abs(other - time) > 24 * HOUR)) {
        times.add(time);
        expected.add(user + " " + id);
      }
      users.send(event(user, id, time, 5));
      if (i % 75_000 == 0) {
        writes().forEach(write -> written.add(write.replace(" indexed", "")));
        users.restore(users.checkpoint(), 1);
      }
    }

    assertThat(expected).hasSizeBetween(90_000, 140_000);
    assertThat(written).isEqualTo(expected);
  }

  @Test
  void aBusyUsersIdIsKeptForTwoDaysFromItsOwnArrivalAndThenExpires() throws Exception {
    users.start(1);
    for (int i = 0; i < 5_000; i++) {
      users.send(event("ann", "early" + i, NOON, 5));
    }
    restoreAfterHours(47);
    users.send(event("ann", "late", NOON, 5));

    restoreAfterHours(47 + 47);
    users.send(event("ann", "late", NOON, 5));
    assertThat(writes()).isEmpty();

    restoreAfterHours(47 + 49);
    users.send(event("ann", "late", NOON, 5));
    assertThat(writes()).containsExactly("ann late indexed");
  }

  @Test
  void aStoredEventIsAFirstCopyOnlyIfTheStateHasCountedIt() throws Exception {
    metadata.store(storedEvent("ann", "a", NOON, FIRST_OFFSET - 1));
    // A crashed attempt stored this one, and the job is about to read its record again.
    metadata.store(storedEvent("ann", "b", NOON, FIRST_OFFSET));
    users.start(1);
    HistoryExtent counted =
        HistoryExtent.below(SamplePipeline.HISTORY, SamplePipeline.START.table(0).offsets());
    users.send(new UserInput.Start("0", 0, counted, System.currentTimeMillis(), NOON, false));

    users.send(event("ann", "b", NOON, 5));
    users.send(event("ann", "a", NOON, 5));

    assertThat(writes()).containsExactly("ann b indexed");
  }

  @Test
  void anErasureDropsTheUsersEarlierEventsButNotTheirLaterOnes() throws Exception {
    users.start(1);
    users.send(event("ann", "a", NOON, 5));
    users.send(event("bob", "a", NOON, 5));
    assertThat(writes()).containsExactly("ann a indexed", "bob a indexed");
    assertThat(keysSentToView()).containsExactly("ann", "bob");

    metadata.erase("ann", NOON + HOUR);
    users.send(event("ann", "b", NOON + HOUR - 1, 5));
    users.send(event("bob", "b", NOON + HOUR - 1, 5));
    // The erasure has deleted the first event with this id, and the day's index row.
    users.send(event("ann", "a", NOON + HOUR, 5));

    assertThat(writes()).containsExactly("bob b", "ann a indexed");
    assertThat(keysSentToView()).containsExactly("bob", "ann");
  }

  @Test
  void aCheckpointAfterAnErasureHoldsNothingOfTheUser() throws Exception {
    users.start(1);
    users.send(event("ann", "a", NOON, 5));
    metadata.erase("ann", NOON + HOUR);
    Checkpoint checkpoint = users.checkpoint();

    // A job that knows of no erasure would find a duplicate in any state that is left.
    metadata = new InMemoryMetadata();
    users.restore(checkpoint, 1);
    users.send(event("ann", "a", NOON, 5));

    assertThat(keysSentToView()).containsExactly("ann");
  }

  @Test
  void noEventPassesWithoutATrustedCopyOfTheErasures() throws Exception {
    RuntimeException failure = new IllegalStateException();
    users.start(1);
    metadata.failPoller(failure);

    assertThatThrownBy(() -> users.send(event("ann", "a", NOON, 5))).isSameAs(failure);
    assertThat(writes()).isEmpty();
    assertThat(keysSentToView()).isEmpty();
  }

  private void restoreAfterHours(int hours) throws Exception {
    users.restore(users.checkpoint(), 1);
    users.tasks().get(0).setStateTtlProcessingTime(hours * HOUR);
  }

  /** Describes each write by its user and event id, and says whether it includes an index row. */
  private List<String> writes() {
    return users.takeOutput().stream()
        .map(
            write ->
                write.event().user() + " " + write.event().id() + (write.index() ? " indexed" : ""))
        .toList();
  }

  private List<String> keysSentToView() {
    return users.takeOutput(UserOperator.view(0)).stream().map(WindowInput::key).toList();
  }
}
