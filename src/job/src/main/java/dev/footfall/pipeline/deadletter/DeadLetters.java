package dev.footfall.pipeline.deadletter;

import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.EventRow;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.topic.TopicScan;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.ReaderEpochs;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A pipeline's dead letters, each once, and what its definitions would now make of them. */
public final class DeadLetters {
  /** What can be done with a letter. */
  public enum State {
    /** The definitions now accept it. */
    READY,
    STILL_REJECTED,
    /** A tombstone, a value that was cut, or a row that could not be read from its file. */
    UNSENDABLE,
    SENT;

    public String code() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final Definitions definitions;
  private final Settings settings;
  private final IntFunction<ReaderEpochs> readings;
  private final EventEvaluator admission;
  private final ErasedDeadLetters erased;

  /** The definitions are those that the pipeline has installed. */
  public DeadLetters(
      Definitions definitions, Settings settings, Store store, ClassLoader userCode) {
    this.definitions = definitions;
    this.settings = settings;
    Map<Integer, ReaderEpochs> known = new HashMap<>();
    readings =
        partition ->
            known.computeIfAbsent(
                partition, it -> store.catalog().readings(definitions.pipeline(), it));
    admission = new EventEvaluator(definitions, settings, userCode);
    erased =
        new ErasedDeadLetters(store.erasures().read(Erasures.NONE), definitions.events(), settings);
  }

  /**
   * Visits the letters in the order of their writing, but for those that a replay has voided and
   * those of erased users.
   */
  public void forEach(
      Predicate<StoredDeadLetter> wanted, BiConsumer<StoredDeadLetter, State> action) {
    Set<String> sent = Resender.receipts(definitions.events(), settings);
    Set<String> seen = new HashSet<>();
    TopicScan.forEach(
        Topics.deadLetters(definitions.events()),
        settings,
        record ->
            StoredDeadLetter.read(record, definitions.pipeline())
                .filter(wanted)
                .filter(it -> it.trail().standsIn(readings.apply(it.position().partition())))
                .filter(it -> seen.add(it.trail().toString()))
                .ifPresent(
                    it -> {
                      EventRow row = accepted(it);
                      if (!erased.covers(it, row, record.timestamp())) {
                        action.accept(it, state(it, row != null, sent));
                      }
                    }));
  }

  private @Nullable EventRow accepted(StoredDeadLetter letter) {
    return letter.whole()
            && admission.admit(letter.copy(), System.currentTimeMillis())
                instanceof EventEvaluator.Accepted passed
        ? passed.row()
        : null;
  }

  private static State state(StoredDeadLetter letter, boolean accepted, Set<String> sent) {
    if (sent.contains(letter.trail().toString())) {
      return State.SENT;
    } else if (!letter.whole()) {
      return State.UNSENDABLE;
    }
    return accepted ? State.READY : State.STILL_REJECTED;
  }
}
