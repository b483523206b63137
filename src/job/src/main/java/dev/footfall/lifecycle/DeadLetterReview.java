package dev.footfall.lifecycle;

import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.deadletter.DeadLetters;
import dev.footfall.pipeline.deadletter.DeadLetters.State;
import dev.footfall.pipeline.deadletter.Resender;
import dev.footfall.pipeline.deadletter.StoredDeadLetter;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import dev.footfall.store.meta.StoredPipeline;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * Runs {@code footfall dead-letters}. It checks a pipeline's rejected records against the
 * definitions that are installed, and can resend the records that those accept.
 */
public record DeadLetterReview(DeadLetters deadLetters, EventTable table, Settings settings) {
  public static DeadLetterReview of(Store store, String pipeline) {
    StoredPipeline stored = store.catalog().requirePipeline(pipeline);
    Definitions definitions =
        DefinitionCompiler.compile(stored.manifest(), store.catalog().models()::read);
    ClassLoader userCode = Thread.currentThread().getContextClassLoader();
    return new DeadLetterReview(
        new DeadLetters(definitions, store, userCode), definitions.events(), store.settings());
  }

  /**
   * Resends the wanted dead letters that would be accepted, and returns their number.
   *
   * @param listener receives every wanted dead letter, with its state after the resend
   */
  public long resend(
      Predicate<StoredDeadLetter> wanted, BiConsumer<StoredDeadLetter, State> listener) {
    try (Resender resender = new Resender(table, settings)) {
      deadLetters.forEach(
          wanted,
          (deadLetter, state) -> {
            if (state == State.READY) {
              resender.send(deadLetter.position().partition(), deadLetter.copy());
            }
            listener.accept(deadLetter, state == State.READY ? State.SENT : state);
          });
      return resender.commit();
    }
  }
}
