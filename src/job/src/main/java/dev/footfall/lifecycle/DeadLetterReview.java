package dev.footfall.lifecycle;

import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.deadletter.DeadLetters;
import dev.footfall.pipeline.deadletter.DeadLetters.State;
import dev.footfall.pipeline.deadletter.Resender;
import dev.footfall.pipeline.deadletter.StoredDeadLetter;
import dev.footfall.pipeline.topic.TableTopics;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.StoredPipeline;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@code footfall dead-letters} for one event table. It checks the rejected records against
 * the definitions that are installed, and can resend the records that those accept.
 */
public record DeadLetterReview(
    DeadLetters deadLetters, EventTable table, History history, Settings settings) {

  /** Returns a review of the named table, or else of each of the pipeline's tables. */
  public static List<DeadLetterReview> of(
      Store store, String pipeline, @Nullable String tableName) {
    StoredPipeline stored = store.catalog().requirePipeline(pipeline);
    Definitions definitions =
        DefinitionCompiler.compile(stored.manifest(), store.catalog().models()::read);
    ClassLoader userCode = Thread.currentThread().getContextClassLoader();
    return (tableName == null ? definitions.tables() : List.of(definitions.table(tableName)))
        .stream()
            .map(
                table ->
                    new DeadLetterReview(
                        new DeadLetters(definitions, table, store, userCode),
                        table,
                        store.catalog().historyOf(stored, table),
                        store.settings()))
            .toList();
  }

  /**
   * Resends the wanted dead letters that would be accepted, and returns their number. One whose
   * topic the table no longer reads cannot be sent.
   *
   * @param listener receives every wanted dead letter, with its state after the resend
   */
  public long resend(
      Predicate<StoredDeadLetter> wanted, BiConsumer<StoredDeadLetter, State> listener) {
    try (Topics topics = new Topics(settings);
        Resender resender = new Resender(table, settings)) {
      TableTopics log = TableTopics.of(topics, table, history);
      deadLetters.forEach(
          wanted,
          (deadLetter, state) -> {
            Optional<TopicPartition> partition = log.inKafka(deadLetter.position().partition());
            if (state == State.READY) {
              partition.ifPresent(target -> resender.send(target, deadLetter.copy()));
            }
            listener.accept(
                deadLetter,
                state != State.READY
                    ? state
                    : partition.isPresent() ? State.SENT : State.UNSENDABLE);
          });
      return resender.commit();
    }
  }
}
