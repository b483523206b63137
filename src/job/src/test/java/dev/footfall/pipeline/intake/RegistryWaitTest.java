package dev.footfall.pipeline.intake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.footfall.UnavailableException;
import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.feature.Definitions;
import dev.footfall.format.Producers;
import dev.footfall.format.registry.StandInRegistry;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.sql.DefinitionCompiler;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class RegistryWaitTest {
  private static final String SCHEMA = Producers.schema(Producers.EVENT_FIELDS);

  private StandInRegistry registry;
  private EventEvaluator evaluator;
  private SourceRecord.Received received;

  @BeforeEach
  void startWithTheRegistryDown() throws IOException {
    registry = new StandInRegistry();
    registry.setDown(true);
    ClassLoader code = getClass().getClassLoader();
    Definitions definitions =
        DefinitionCompiler.compile(
            """
            CREATE TABLE e (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3))
            WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'avro-confluent', 'avro-confluent.url' = '%s');
            CREATE VIEW v AS SELECT user_id, COUNT(*) AS n FROM e GROUP BY user_id;
            """
                .formatted(registry.url()),
            "test.sql",
            code);
    evaluator = new EventEvaluator(definitions, definitions.onlyTable(), Settings.DEFAULTS, code);
    byte[] value =
        Producers.framed(
            registry.register("shop-value", SCHEMA), Producers.avro(SCHEMA, Producers.EVENT));
    received =
        new SourceRecord.Received(0, RawRecord.of(value), new Position(0, 0), Long.MAX_VALUE);
  }

  @AfterEach
  void stop() {
    registry.close();
  }

  @Test
  void aLiveJobAcceptsTheRecordOnceTheRegistryIsBack() throws Exception {
    FutureTask<EventEvaluator.Outcome> task =
        new FutureTask<>(
            () -> RegistryWait.evaluate(evaluator, received, false, RunMode.STREAMING));
    waiting(task);

    registry.setDown(false);

    assertThat(task.get()).isInstanceOf(EventEvaluator.Accepted.class);
  }

  @Test
  void aCancelledTaskStopsWaiting() {
    FutureTask<EventEvaluator.Outcome> task =
        new FutureTask<>(
            () -> RegistryWait.evaluate(evaluator, received, false, RunMode.STREAMING));

    waiting(task).interrupt();

    assertThatThrownBy(task::get).hasCauseInstanceOf(UnavailableException.class);
  }

  @Test
  void aBoundedRunFailsInstead() {
    assertThatThrownBy(
            () -> RegistryWait.evaluate(evaluator, received, false, RunMode.untilCaughtUp(null)))
        .hasMessageStartingWith("The schema registry at " + registry.url() + " cannot be used");
  }

  /** The JDK repeats a request once by itself, so a third one is the task's own second try. */
  private Thread waiting(Runnable task) {
    Thread thread = new Thread(task);
    thread.start();
    await().atMost(Duration.ofMinutes(1)).until(() -> registry.requests() > 2);
    return thread;
  }
}
