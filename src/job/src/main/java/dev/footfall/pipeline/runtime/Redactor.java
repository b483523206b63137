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
 * Takes erased users' ids out of events that are read again, from the topic or from files, and
 * projects what is left. It is for one thread.
 */
public final class Redactor {
  private final Definitions definitions;
  private final Settings settings;
  private final ClassLoader userCode;
  private final Redaction redaction;

  /** Opened at the first event that needs them, which most tasks never see. */
  private @Nullable Opened opened;

  private record Opened(EventDecoder decoder, EventEvaluator admission) {}

  public Redactor(
      Definitions definitions, Settings settings, Erasures erasures, ClassLoader userCode) {
    this.definitions = definitions;
    this.settings = settings;
    this.userCode = userCode;
    EventTable table = definitions.events();
    redaction = new Redaction(erasures, EventSchema.of(table, settings), UserField.of(table));
  }

  /** This is the per-event path of a file. */
  public EventEvaluator.Accepted apply(EventEvaluator.Accepted passed) {
    long time = passed.row().time();
    if (!redaction.appliesAt(time)) {
      return passed;
    }
    return redaction
        .apply(passed.row().toEvent(definitions.events(), new Position(0, 0), time), time)
        .flatMap(redacted -> project(redacted.event()))
        .orElse(passed);
  }

  /** This is the per-event path of the topic. */
  public EvaluatedEvent apply(EvaluatedEvent admitted) {
    Event event = admitted.event();
    if (event == null || !redaction.appliesAt(admitted.knownSince())) {
      return admitted;
    }
    return redaction
        .apply(event, admitted.knownSince())
        .map(Redaction.Redacted::event)
        .map(
            redacted ->
                new EvaluatedEvent(
                    admitted.user(),
                    admitted.id(),
                    admitted.time(),
                    admitted.position(),
                    admitted.waitingSince(),
                    redacted,
                    project(redacted)
                        .map(EventEvaluator.Accepted::contributions)
                        .orElse(admitted.contributions())))
        .orElse(admitted);
  }

  /** Empty if the table can no longer tell the event's user. */
  private Optional<EventEvaluator.Accepted> project(Event event) {
    if (opened == null) {
      opened =
          new Opened(
              new EventDecoder(definitions.events(), settings, userCode),
              new EventEvaluator(definitions, settings, userCode));
    }
    if (!(opened.decoder().decode(event) instanceof EventRow row)
        || !row.user().equals(event.user())) {
      return Optional.empty();
    }
    List<EventTable.Field> fields = definitions.events().fields();
    for (int i = 0; i < fields.size(); i++) {
      row.sent()[i] = event.sent().get(fields.get(i).name());
    }
    return Optional.of((EventEvaluator.Accepted) opened.admission().project(row));
  }
}
