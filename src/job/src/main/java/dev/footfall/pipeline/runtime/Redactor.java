package dev.footfall.pipeline.runtime;

import dev.footfall.config.Settings;
import dev.footfall.erasure.Redaction;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.feature.Definitions;
import dev.footfall.format.EventDecoder;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.UserField;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.EventSchema;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Removes erased users' ids from the fields of events that are read again, from the topic or from
 * files, and evaluates the views on what is left. An instance is for use by one thread.
 */
public final class Redactor {
  private final Definitions definitions;
  private final EventTable table;
  private final Settings settings;
  private final ClassLoader userCode;
  private final Redaction redaction;

  /** Created for the first event that needs redaction. Most tasks never see such an event. */
  private @Nullable Opened opened;

  private record Opened(EventDecoder decoder, EventEvaluator evaluator) {}

  public Redactor(
      Definitions definitions,
      EventTable table,
      Settings settings,
      Erasures erasures,
      ClassLoader userCode) {
    this.definitions = definitions;
    this.settings = settings;
    this.userCode = userCode;
    this.table = table;
    redaction = new Redaction(erasures, EventSchema.of(table, settings), UserField.of(table));
  }

  /** Returns a redactor for each table, in the order of the definitions. */
  public static List<Redactor> ofEachTable(
      Definitions definitions, Settings settings, Erasures erasures, ClassLoader userCode) {
    return definitions.tables().stream()
        .map(table -> new Redactor(definitions, table, settings, erasures, userCode))
        .toList();
  }

  /** Redacts an event from a file. This is the per-event path. */
  public EventEvaluator.Accepted apply(EventEvaluator.Accepted accepted) {
    long time = accepted.row().time();
    if (!redaction.appliesAt(time)) {
      return accepted;
    }
    return redaction
        .apply(accepted.row().toEvent(table, new Position(0, 0), time), time)
        .flatMap(redacted -> project(redacted.event()))
        .orElse(accepted);
  }

  /** Redacts an event from the topic. This is the per-event path. */
  public EvaluatedEvent apply(EvaluatedEvent evaluated) {
    Event event = evaluated.event();
    if (event == null || !redaction.appliesAt(evaluated.knownSince())) {
      return evaluated;
    }
    return redaction
        .apply(event, evaluated.knownSince())
        .map(Redaction.Redacted::event)
        .map(
            redacted ->
                new EvaluatedEvent(
                    evaluated.table(),
                    evaluated.user(),
                    evaluated.id(),
                    evaluated.time(),
                    evaluated.position(),
                    evaluated.waitingSince(),
                    redacted,
                    project(redacted)
                        .map(EventEvaluator.Accepted::inputs)
                        .orElse(evaluated.inputs())))
        .orElse(evaluated);
  }

  /**
   * Evaluates a redacted event. The result is empty if the event does not decode to the same user.
   */
  private Optional<EventEvaluator.Accepted> project(Event event) {
    if (opened == null) {
      opened =
          new Opened(
              new EventDecoder(table, settings, userCode),
              new EventEvaluator(definitions, table, settings, userCode));
    }
    if (!(opened.decoder().decode(event) instanceof EventRow row)
        || !row.user().equals(event.user())) {
      return Optional.empty();
    }
    List<EventTable.Field> fields = table.fields();
    for (int i = 0; i < fields.size(); i++) {
      row.sent()[i] = event.sent().get(fields.get(i).name());
    }
    return Optional.of(opened.evaluator().project(row));
  }
}
