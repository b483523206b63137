package dev.footfall.pipeline.intake;

import static dev.footfall.pipeline.runtime.SamplePipeline.FIRST_OFFSET;
import static dev.footfall.pipeline.runtime.SamplePipeline.HOUR;
import static dev.footfall.pipeline.runtime.SamplePipeline.NOON;
import static dev.footfall.pipeline.runtime.SamplePipeline.record;
import static dev.footfall.pipeline.runtime.SamplePipeline.storedEvent;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.runtime.EvaluatedEvent;
import dev.footfall.pipeline.runtime.InMemoryMetadata;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.ParallelHarness;
import dev.footfall.pipeline.runtime.ParallelHarness.Checkpoint;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.pipeline.runtime.SamplePipeline;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.UserInputCodec;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.pipeline.wire.WireType;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.hbase.KeyRange;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the operator in bounded mode, in which it does not ask Kafka where the partitions end. */
class IntakeOperatorTest {
  private final InMemoryMetadata metadata = new InMemoryMetadata();
  private Definitions definitions = SamplePipeline.DEFINITIONS;
  private final ParallelHarness<SourceRecord, UserInput> intake =
      new ParallelHarness<>(
          () ->
              new IntakeOperator(
                  definitions,
                  Settings.DEFAULTS,
                  RunMode.untilCaughtUp(null),
                  JobRole.STANDALONE,
                  SamplePipeline.START,
                  metadata.factory()),
          null,
          new WireType<>(UserInput.class, new UserInputCodec(definitions.tables())));

  /** The output that {@link #emitted} has collected so far. */
  private final List<UserInput> output = new ArrayList<>();

  @AfterEach
  void stop() throws Exception {
    intake.close();
  }

  @Test
  void aRestoreContinuesTheCountsAndFillsNothingAgain() throws Exception {
    metadata.store(storedEvent("ann", "a", NOON, 0));
    intake.start(1);
    assign(FIRST_OFFSET);
    receive(FIRST_OFFSET, record("bob", "b", NOON, 5));
    receive(FIRST_OFFSET + 1, RawRecord.of("not JSON".getBytes(UTF_8)));
    finishFill();
    assertThat(filledUsers()).containsExactly("ann");
    assertThat(emitted(WindowInput.Begin.class)).hasSize(12).allMatch(WindowInput.Begin::fresh);
    Checkpoint checkpoint = intake.checkpoint();
    receive(FIRST_OFFSET + 2, record("cat", "c", NOON, 5));

    output.clear();
    intake.restore(checkpoint, 1);
    assign(FIRST_OFFSET + 2);
    receive(FIRST_OFFSET + 2, record("cat", "c", NOON, 5));
    finishFill();

    assertThat(filledUsers()).isEmpty();
    assertThat(emitted(WindowInput.Begin.class)).hasSize(12).noneMatch(WindowInput.Begin::fresh);
    assertThat(emitted(EvaluatedEvent.class)).map(EvaluatedEvent::user).containsExactly("cat");
    assertThat(intake.report())
        .extracting(RunReport::read, RunReport::rejected)
        .containsExactly(3L, 1L);
  }

  @Test
  void aRestoreResumesAFillInTheMiddleOfASplit() throws Exception {
    for (int i = 0; i < 2_500; i++) {
      metadata.store(storedEvent("ann", "a" + i, NOON + i, i));
    }
    intake.start(1);
    intake.runTimersUntil(() -> !filledUsers().isEmpty());
    assertThat(filledUsers()).hasSize(1_000);

    intake.restore(intake.checkpoint(), 1);
    finishFill();

    assertThat(emitted(WindowInput.Past.class).stream().map(past -> past.event().time()).sorted())
        .isEqualTo(LongStream.range(NOON, NOON + 2_500).boxed().toList());
  }

  @ParameterizedTest
  @CsvSource({"2, 3", "3, 1"})
  void rescalingDuringAFillReadsEveryStoredEventOnce(int before, int after) throws Exception {
    List<String> users = IntStream.range(0, 60).mapToObj(i -> "user" + i).toList();
    for (int i = 0; i < users.size(); i++) {
      metadata.store(storedEvent(users.get(i), "a", NOON, i));
    }
    intake.start(before);
    assign(FIRST_OFFSET);
    receive(FIRST_OFFSET, record("bob", "b", NOON, 5));
    intake.runTimersUntil(() -> !filledUsers().isEmpty());
    assertThat(filledUsers()).hasSizeLessThan(users.size());

    intake.restore(intake.checkpoint(), after);
    finishFill();

    assertThat(filledUsers()).containsExactlyInAnyOrderElementsOf(users);
    assertThat(emitted(WindowInput.End.class))
        .hasSize(12 * after)
        .allMatch(end -> end.senders() == after);
    assertThat(intake.report().read()).isEqualTo(1);
  }

  @Test
  void aNewMeasureIsFilledUpToTheRestoredOffsets() throws Exception {
    intake.start(1);
    assign(FIRST_OFFSET);
    receive(FIRST_OFFSET, record("ann", "a", NOON, 5));
    finishFill();
    Checkpoint checkpoint = intake.checkpoint();
    metadata.store(storedEvent("ann", "a", NOON, FIRST_OFFSET));
    // This event was stored after the checkpoint, so it will come from Kafka again.
    metadata.store(storedEvent("bob", "b", NOON, FIRST_OFFSET + 1));

    definitions = SamplePipeline.withFeatures(", MAX(amount) AS largest");
    intake.restore(checkpoint, 1);
    finishFill();

    assertThat(filledUsers()).containsExactly("ann");
    assertThat(emitted(WindowInput.Past.class).get(0).measures().stream()).containsExactly(2);
  }

  @Test
  void aCopyOfARejectedRecordIsIgnoredOnceTheOriginalIsReadAgain() throws Exception {
    intake.start(1);
    Checkpoint beforeRejection = intake.checkpoint();
    assign(FIRST_OFFSET);
    receive(FIRST_OFFSET, RawRecord.of("not JSON".getBytes(UTF_8)));
    String rejections = intake.takeOutput(IntakeOperator.DEAD_LETTERS).get(0).history().toString();
    RawRecord copy = new RawRecord(record("ann", "a", NOON, 5).value(), null, null, rejections);
    receive(FIRST_OFFSET + 1, copy);
    assertThat(emitted(EvaluatedEvent.class)).hasSize(1);

    output.clear();
    intake.restore(beforeRejection, 1);
    assign(FIRST_OFFSET);
    receive(FIRST_OFFSET + 1, copy);

    assertThat(emitted(EvaluatedEvent.class)).isEmpty();
  }

  /** The reader of stored events leaves erased users out, so each split needs a new reader. */
  @Test
  void aFillLeavesOutAUserWhoIsErasedBeforeTheirSplitIsRead() throws Exception {
    // So many events keep the reader in the first split until the task has taken more pages.
    String busy = userInSplit(0);
    for (int i = 0; i < 6_000; i++) {
      metadata.store(storedEvent(busy, "a" + i, NOON + i, i));
    }
    metadata.store(storedEvent(userInSplit(1), "a", NOON, 6_000));
    metadata.store(storedEvent(userInSplit(2), "a", NOON, 6_001));
    intake.start(1);
    intake.runTimersUntil(() -> !filledUsers().isEmpty());

    metadata.erase(userInSplit(1), NOON + HOUR);
    finishFill();

    assertThat(filledUsers().stream().distinct()).containsExactly(busy, userInSplit(2));
  }

  /** The next operator compares this instant with the user's erasure. */
  @Test
  void aRecordThatWaitedInTheTopicIsKnownSinceItsProducerCreatedIt() throws Exception {
    long now = System.currentTimeMillis();
    intake.start(1);
    intake.send(
        new SourceRecord.Assigned(
            0, "shop", new Position(0, FIRST_OFFSET), FIRST_OFFSET + 1, offset -> {}));
    for (long offset = FIRST_OFFSET; offset < FIRST_OFFSET + 2; offset++) {
      intake.send(
          new SourceRecord.Received(
              0, record("ann", "a", NOON, 5), new Position(0, offset), now, NOON - 1_000));
    }

    assertThat(emitted(EvaluatedEvent.class))
        .map(EvaluatedEvent::knownSince)
        .containsExactly(NOON - 1_000, NOON);
  }

  /** Returns a user whose events lie in one of the first three of a single task's four splits. */
  private static String userInSplit(int index) {
    KeyRange split = KeyRange.evenParts(4).get(index);
    return IntStream.range(0, 1_000)
        .mapToObj(i -> "user" + i)
        .filter(user -> split.contains(EventKey.range(user).start()))
        .findFirst()
        .orElseThrow();
  }

  private void assign(long offset) throws Exception {
    intake.send(new SourceRecord.Assigned(0, "shop", new Position(0, offset), 0, passed -> {}));
  }

  private void receive(long offset, RawRecord record) throws Exception {
    intake.send(new SourceRecord.Received(0, record, new Position(0, offset), NOON));
  }

  private void finishFill() throws Exception {
    for (var task : intake.tasks()) {
      task.endInput();
    }
  }

  private List<String> filledUsers() {
    return emitted(WindowInput.Past.class).stream().map(WindowInput::key).toList();
  }

  /** Returns the records of one type, including those that are wrapped for a view. */
  private <T> List<T> emitted(Class<T> type) {
    output.addAll(intake.takeOutput());
    return output.stream()
        .map(record -> record instanceof UserInput.ForView forView ? forView.input() : record)
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }
}
