package dev.footfall.pipeline.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.feature.Definitions;
import dev.footfall.history.PastEvent;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.SampleStreams;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.store.meta.TableKey;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The definitions, history and events that the operator tests share. */
public final class SamplePipeline {
  public static final long HOUR = 3_600_000;
  public static final long NOON = Instant.parse("2024-03-01T12:00:00Z").toEpochMilli();
  public static final long MIDNIGHT = NOON + 12 * HOUR;

  /** Has one view, which holds each user's total amount and number of events today. */
  public static final Definitions DEFINITIONS = withFeatures("");

  /** The job starts reading partition 0 at this offset. Earlier events are in the event table. */
  public static final long FIRST_OFFSET = 10_000;

  private static final StoredStream STREAM = SampleStreams.stream(1);

  public static final History HISTORY =
      History.empty(TableKey.first("main"))
          .with(STREAM)
          .withSegments(
              List.of(new Segment(1, STREAM.origin(), Map.of(), Map.of(), Segment.End.OPEN, 0)))
          .with(History.Reader.NONE.from(Map.of(0, FIRST_OFFSET)));

  public static final StartPosition START =
      new StartPosition(
          List.of(new TableStart(HISTORY.reader().start(), HISTORY, List.of(), NOON)),
          ViewClock.Anchor.NONE);

  private static final EventEvaluator EVALUATOR =
      new EventEvaluator(
          DEFINITIONS,
          DEFINITIONS.onlyTable(),
          Settings.DEFAULTS,
          SamplePipeline.class.getClassLoader());

  private SamplePipeline() {}

  /** Returns the definitions with more features, each of which must start with a comma. */
  public static Definitions withFeatures(String more) {
    return DefinitionCompiler.compile(
        """
        CREATE TABLE e (
          user_id STRING, event_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3),
          amount BIGINT)
        WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'json');
        CREATE VIEW v AS
        SELECT user_id, SUM(amount) AS total,
          COUNT(*) FILTER (WHERE event_time >= TODAY()) AS events_today %s
        FROM e GROUP BY user_id;
        """
            .formatted(more),
        "test.sql",
        SamplePipeline.class.getClassLoader());
  }

  public static RawRecord record(String user, String id, long time, long amount) {
    return RawRecord.of(
        """
        {"user_id":"%s","event_id":"%s","event_type":"buy","event_time":"%s","amount":%d}"""
            .formatted(user, id, Instant.ofEpochMilli(time), amount)
            .getBytes(UTF_8));
  }

  /** Returns an event as the intake operator emits it. It arrived at its own time. */
  public static EvaluatedEvent event(String user, String id, long time, long amount) {
    EventEvaluator.Accepted accepted = evaluate(user, id, time, amount);
    Position position = new Position(0, FIRST_OFFSET);
    Event event = accepted.row().toEvent(DEFINITIONS.onlyTable(), position, time);
    return new EvaluatedEvent(0, user, id, time, position, time, event, accepted.inputs());
  }

  /** Returns an event as the event table holds it. */
  public static PastEvent storedEvent(String user, String id, long time, long offset) {
    EventRow row = evaluate(user, id, time, 1).row();
    Event event = row.toEvent(DEFINITIONS.onlyTable(), new Position(0, offset), time);
    EventSchema schema = EventSchema.of(DEFINITIONS.onlyTable(), Settings.DEFAULTS);
    StoredEvent stored = new StoredEvent(event, schema, STREAM.id(), EventKey.row(event, STREAM));
    return new PastEvent("e", stored, STREAM, row, Set.of(), null);
  }

  private static EventEvaluator.Accepted evaluate(String user, String id, long time, long amount) {
    return (EventEvaluator.Accepted) EVALUATOR.evaluate(record(user, id, time, amount), time);
  }
}
