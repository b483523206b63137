package dev.footfall.history;

import dev.footfall.config.Settings;
import dev.footfall.event.DuplicateRule;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.format.StoredDecoder;
import dev.footfall.format.StoredTable;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.SourceChange;
import dev.footfall.store.event.EventCopies;
import dev.footfall.store.event.Runs;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.StoredStream;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Picks one table's events or versions from stored rows, and decodes them with its current
 * definition.
 */
final class TableEvents implements EventCopies.Selection {
  private static final Rejection OTHER_USER =
      new Rejection(Reason.MISSING_VALUE, "it is stored under another user_id than it has now");
  private static final Rejection OTHER_KEY =
      new Rejection(Reason.MISSING_VALUE, "it is stored under another primary key than it has now");

  final EventTable table;
  final History history;
  final StoredDuplicates duplicates;

  /** Whether some events were stored with a time that the current table may parse differently. */
  final boolean timesMayDiffer;

  private final ClassLoader userCode;
  private final Erasures erasures;
  private final IdentityHashMap<StoredStream, IdentityHashMap<EventSchema, StoredDecoder>>
      decoders = new IdentityHashMap<>();
  private HistoryExtent extent;

  /**
   * Creates a reader. If the history's current stream reads {@code event_id} in the same way as
   * this table, the reader uses that stream's duplicate rule. Otherwise it takes the rule from the
   * store's settings.
   */
  TableEvents(TableHistory source, Settings settings, Erasures erasures, ClassLoader userCode) {
    history = source.history();
    table = source.table();
    this.userCode = userCode;
    this.erasures = erasures;
    extent = HistoryExtent.all(history);
    String id = table.identifier(EventTable.EVENT_ID);
    duplicates =
        new StoredDuplicates(
            history
                .current()
                .map(StoredStream::parsingRules)
                .filter(rules -> rules.id().equals(id))
                .map(rules -> new DuplicateRule(rules.duplicateMillis()))
                .orElseGet(() -> DuplicateRule.of(table, settings)),
            id);
    timesMayDiffer =
        !table.keyed()
            && history.streams().stream()
                .filter(
                    stream ->
                        stream.backfilled()
                            || history.segments().stream()
                                .anyMatch(segment -> segment.stream() == stream.id()))
                .map(StoredStream::parsingRules)
                .filter(Objects::nonNull)
                .anyMatch(
                    rules -> !StoredDecoder.readSameTimes(rules.over("", rules.fields()), table));
  }

  void restrictTo(HistoryExtent part) {
    extent = part;
  }

  @Override
  public @Nullable StoredStream streamOf(StoredEvent row) {
    return row.streamIn(history);
  }

  @Override
  public boolean includes(StoredStream stream, Position position) {
    return extent.contains(stream, position) && history.includes(stream, position);
  }

  /** Passes on the table's events among rows that have one user and time. */
  void read(List<StoredEvent> rows, Consumer<PastEvent> out) {
    EventCopies.distinct(rows, this).forEach(copy -> reread(copy, out));
  }

  /**
   * Returns the table's versions among rows in the order of their keys, each key's newest first.
   */
  Stream<PastEvent> versions(Stream<StoredEvent> rows) {
    AtomicReference<@Nullable Event> successor = new AtomicReference<>();
    return Runs.of(rows, StoredEvent::hasSameUserAndTime, Integer.MAX_VALUE)
        .mapMulti(
            (instant, out) -> {
              for (EventCopies.Copy copy : EventCopies.versions(instant, this)) {
                Event next = successor.getAndSet(copy.row().event());
                out.accept(
                    next != null && next.user().equals(copy.row().event().user())
                        ? version(copy).supersededAt(next.time())
                        : version(copy));
              }
            });
  }

  /**
   * Decodes a version. That of an erased owner becomes a deletion, because leaving it out would
   * bring back the version before it.
   */
  PastEvent version(EventCopies.Copy copy) {
    StoredEvent stored = copy.row().isErased(erasures) ? copy.row().asDeletion() : copy.row();
    StoredDecoder.Reread reread = decoder(copy.stream(), stored.schema()).read(stored.event());
    EventRow row = reread.row();
    return row != null && row.user().equals(stored.event().user())
        ? new PastEvent(
            table.name(), stored, copy.stream(), row, reread.lacking(), reread.rejection())
        : new PastEvent(
            table.name(),
            stored,
            copy.stream(),
            null,
            Set.of(),
            Objects.requireNonNullElse(reread.rejection(), OTHER_KEY));
  }

  /**
   * Returns the changes of a column's source field that this event proves to be corrections rather
   * than renames, because it has different values in the old and new fields.
   */
  List<SourceChange> corrections(PastEvent event) {
    return decoder(event.stream(), event.stored().schema()).corrections(event.stored().event());
  }

  private void reread(EventCopies.Copy copy, Consumer<PastEvent> out) {
    Event event = copy.row().event();
    if (copy.row().isErased(erasures)) {
      return;
    }
    StoredDecoder.Reread reread = decoder(copy.stream(), copy.row().schema()).read(event);
    EventRow row = reread.row();
    if (row != null && row.user().equals(event.user())) {
      out.accept(
          new PastEvent(
              table.name(), copy.row(), copy.stream(), row, reread.lacking(), reread.rejection()));
    } else if (!isOtherPipelinesCopy(copy, reread)) {
      // Report the event as unusable, even if it only has a different user under this table.
      // Lookups by user, including erasure, could not find it under that new user.
      out.accept(
          new PastEvent(
              table.name(),
              copy.row(),
              copy.stream(),
              null,
              Set.of(),
              Objects.requireNonNullElse(reread.rejection(), OTHER_USER)));
    }
  }

  /**
   * Whether the row is another pipeline's copy of a record. In layout 1, all pipelines of a topic
   * wrote to one stream, each under its own {@code user_id}.
   */
  private boolean isOtherPipelinesCopy(EventCopies.Copy copy, StoredDecoder.Reread reread) {
    Rejection rejection = reread.rejection();
    // An erasure may have removed this pipeline's user id from the other pipeline's row.
    boolean lacksUser =
        reread.lacking().contains(EventTable.USER_ID)
            || (rejection != null
                && rejection.reason() == Reason.MISSING_VALUE
                && rejection.detail().startsWith(EventTable.USER_ID + " "));
    return copy.stream().id() <= StoredStream.LAYOUT_1
        && copy.stream().sharesUsers(table)
        && (reread.row() != null || lacksUser);
  }

  private StoredDecoder decoder(StoredStream stream, EventSchema schema) {
    return decoders
        .computeIfAbsent(stream, unused -> new IdentityHashMap<>())
        .computeIfAbsent(
            schema,
            unused -> {
              ParsingRules rules = stream.parsingRules();
              EventTable storedTable =
                  rules == null
                      ? table.storedAs(schema.topic(), schema.fields())
                      : rules.over(schema.topic(), schema.fields());
              return new StoredDecoder(
                  new StoredTable(
                      storedTable, schema.keepsUndeclared(), stream.id() > StoredStream.LAYOUT_1),
                  table,
                  corrections(stream, schema),
                  userCode);
            });
  }

  /**
   * Returns the changes of source field that must not be treated as renames. In a shared layout 1
   * stream, a row with a different source for {@code user_id} was written by another pipeline, so
   * that difference is not a rename either.
   */
  private Set<SourceChange> corrections(StoredStream stream, EventSchema schema) {
    Set<SourceChange> all = new HashSet<>(history.corrections());
    if (stream.id() <= StoredStream.LAYOUT_1 && stream.sharesUsers(table)) {
      for (EventTable.Field old : schema.fields()) {
        table.fields().stream()
            .filter(
                field -> field.name().equals(EventTable.USER_ID) && old.name().equals(field.name()))
            .forEach(field -> all.add(new SourceChange(old.source(), field.source())));
      }
    }
    return all;
  }
}
