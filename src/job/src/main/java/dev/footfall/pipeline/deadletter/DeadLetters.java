package dev.footfall.pipeline.deadletter;

import dev.footfall.config.Settings;
import dev.footfall.event.Decoded;
import dev.footfall.event.EventRow;
import dev.footfall.event.Rejection;
import dev.footfall.feature.Definitions;
import dev.footfall.format.EventDecoder;
import dev.footfall.format.RecordContent;
import dev.footfall.pipeline.topic.TopicScan;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.meta.ReaderEpochs;
import dev.footfall.store.meta.TableKey;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Lists the dead letters of one of a pipeline's tables without duplicates, and works out for each
 * one whether the pipeline's installed definitions would accept its record.
 */
public final class DeadLetters {
  /** Says whether a dead letter can be resent. */
  public enum State {
    /** The installed definitions accept the record, so it can be resent. */
    READY,
    /** The installed definitions would reject the record again. */
    STILL_REJECTED,
    /**
     * The record is an event table's tombstone, was truncated, or could not be read from its file.
     */
    UNSENDABLE,
    /** A copy of the record has already been sent to the event topic. */
    SENT;

    public String code() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final Definitions definitions;
  private final EventTable table;
  private final Settings settings;
  private final IntFunction<ReaderEpochs> epochs;
  private final EventDecoder decoder;
  private final ErasedDeadLetters erased;
  private final RecordContent content;

  /** Creates a listing. The definitions must be the ones that the pipeline has installed. */
  public DeadLetters(Definitions definitions, EventTable table, Store store, ClassLoader userCode) {
    this.definitions = definitions;
    this.table = table;
    settings = store.settings();
    Map<Integer, ReaderEpochs> known = new HashMap<>();
    epochs =
        partition ->
            known.computeIfAbsent(
                partition,
                it ->
                    store
                        .catalog()
                        .readerEpochs(
                            new TableKey(definitions.pipeline(), definitions.idOf(table)), it));
    decoder = new EventDecoder(table, settings, userCode);
    content = new RecordContent(table, userCode);
    erased = new ErasedDeadLetters(store.erasures().read(), table, settings);
  }

  /**
   * Passes the wanted dead letters to the action, in the order in which they were written. Leaves
   * out the dead letters of erased users, and those that are obsolete because the job has since
   * restarted at or before their record.
   */
  public void forEach(
      Predicate<StoredDeadLetter> wanted, BiConsumer<StoredDeadLetter, State> action) {
    Set<String> sent = Resender.receipts(table, settings);
    Set<String> seen = new HashSet<>();
    TopicScan.forEach(
        Topics.deadLetters(table),
        settings,
        record ->
            StoredDeadLetter.read(record, definitions.pipeline(), table.keyed())
                .filter(wanted)
                .filter(it -> it.history().isValidIn(epochs.apply(it.position().partition())))
                .filter(it -> seen.add(it.history().toString()))
                .map(it -> it.readWith(content))
                .ifPresent(it -> visit(it, record.timestamp(), sent, action)));
  }

  private void visit(
      StoredDeadLetter deadLetter,
      long writtenAt,
      Set<String> sent,
      BiConsumer<StoredDeadLetter, State> action) {
    Decoded decoded =
        deadLetter.resendable()
            ? decoder.decode(deadLetter.copy(), System.currentTimeMillis())
            : null;
    List<EventRow> rows = decoded == null ? List.of() : decoded.rows();
    boolean ofErasedUser =
        rows.isEmpty()
            ? erased.covers(deadLetter, null, writtenAt)
            : rows.stream()
                .collect(
                    Collectors.toMap(
                        row -> Objects.toString(ErasedDeadLetters.userOf(row), ""),
                        row -> row,
                        BinaryOperator.minBy(Comparator.comparingLong(EventRow::time))))
                .values()
                .stream()
                .anyMatch(earliest -> erased.covers(deadLetter, earliest, writtenAt));
    if (!ofErasedUser) {
      action.accept(deadLetter, state(deadLetter, !(decoded instanceof Rejection), sent));
    }
  }

  private static State state(StoredDeadLetter deadLetter, boolean accepted, Set<String> sent) {
    if (sent.contains(deadLetter.history().toString())) {
      return State.SENT;
    } else if (!deadLetter.resendable()) {
      return State.UNSENDABLE;
    }
    return accepted ? State.READY : State.STILL_REJECTED;
  }
}
