package dev.footfall.pipeline.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.erasure.RetractionRequests;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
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
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.window.AggregateInput;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests that the window tasks apply a request to retract events exactly once. A row reads as {@code
 * [total, largest]}.
 */
class RetractionTest {
  private static final Definitions DEFINITIONS =
      DefinitionCompiler.compile(
          SamplePipeline.DEFINITIONS
              .source()
              .replaceFirst(
                  "(?s)SELECT.*",
                  "SELECT event_type, SUM(amount) AS total, MAX(amount) AS largest FROM e GROUP BY event_type"),
          "test.sql",
          RetractionTest.class.getClassLoader());
  private static final View VIEW = DEFINITIONS.views().get(0);

  private final InMemoryMetadata metadata = new InMemoryMetadata();
  private final ParallelHarness<WindowInput, Profile> windows =
      new ParallelHarness<>(
          () ->
              new WindowOperator(
                  DEFINITIONS,
                  VIEW,
                  Settings.DEFAULTS,
                  RunMode.STREAMING,
                  JobRole.STANDALONE,
                  metadata.factory()),
          WindowInput::key,
          WireType.chained(Profile.class));
  private String row = "";

  @BeforeEach
  void countThreeEvents() throws Exception {
    windows.start(1);
    begin();
    for (long amount : new long[] {5, 20, 100}) {
      windows.send(new WindowInput.Live(input(amount), System.currentTimeMillis()));
    }
  }

  @AfterEach
  void stop() throws Exception {
    windows.close();
  }

  @Test
  void aRequestIsAnsweredOnlyOnceACheckpointHasIt() throws Exception {
    request("mine", jobId(), 20);
    request("of another job", "0", 5);
    Checkpoint before = windows.checkpoint();
    Checkpoint alsoBefore = windows.checkpoint();
    windows.complete(before);
    windows.runTimersUntil(() -> row().equals("[105, 100]"));

    windows.complete(alsoBefore);
    assertThat(metadata.retractionAnswers).isEmpty();
    windows.complete(windows.checkpoint());

    assertThat(metadata.retractionAnswers).isEqualTo(Map.of("mine", List.of()));
    assertThat(row()).isEqualTo("[105, 100]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRestartNeitherLosesNorRepeatsARequest(boolean checkpointed) throws Exception {
    request("mine", jobId(), 100);
    Checkpoint before = windows.checkpoint();
    windows.complete(before);
    windows.runTimersUntil(() -> row().equals("[25, 100]"));
    Checkpoint after = windows.checkpoint();

    windows.restore(checkpointed ? after : before, 1);
    begin();
    request("mine", jobId(), 100);
    windows.send(new WindowInput.Live(input(1), System.currentTimeMillis()));
    request("later", jobId(), 5);
    windows.runTimersUntil(
        () -> {
          windows.complete(windows.checkpoint());
          return metadata.retractions.isEmpty();
        });

    assertThat(row()).isEqualTo("[21, 100]");
    assertThat(metadata.retractionAnswers)
        .containsEntry("mine", List.of(VIEW.fingerprints().get(1)));
  }

  private void begin() throws Exception {
    for (String anchor : ParallelHarness.KEY_GROUPS.anchors()) {
      windows.send(
          new WindowInput.Begin(
              anchor, 0, false, new BitSet(), new ViewClock.Anchor(SamplePipeline.NOON, 0)));
    }
  }

  private void request(String id, String job, long amount) {
    metadata.retractions.put(
        id,
        new RetractionRequests.Request(
            job, VIEW.fingerprints(), List.of(RetractionRequests.Input.of(input(amount))), null));
  }

  private String jobId() {
    return windows.tasks().get(0).getEnvironment().getJobID().toHexString();
  }

  private static AggregateInput input(long amount) {
    EventEvaluator evaluator =
        new EventEvaluator(
            DEFINITIONS,
            DEFINITIONS.onlyTable(),
            Settings.DEFAULTS,
            RetractionTest.class.getClassLoader());
    return evaluator
        .evaluate(
            SamplePipeline.record("ann", "id", SamplePipeline.NOON, amount), SamplePipeline.NOON)
        .events()
        .get(0)
        .inputsOf(0)
        .get(0);
  }

  private String row() {
    windows.takeOutput().forEach(profile -> row = Arrays.toString(profile.values()));
    return row;
  }
}
