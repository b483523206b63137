package dev.footfall.history;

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
import dev.footfall.store.Store;
import dev.footfall.store.event.EventCopies;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.EventReader;
import dev.footfall.store.event.Runs;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.StoredStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Reads a pipeline's stored events. Fills, {@code explain}, {@code verify}, training sets and the
 * SQL client all use this class, so they agree on which events count.
 *
 * <p>Each event is returned once, decoded with the current event table. The reader skips
 * duplicates, erased events, rows outside the pipeline's history, and rows that were superseded
 * when the topic was read again. Events are grouped by user, and each user's events come newest
 * first.
 *
 * <p>This class is not thread-safe. The caller must close each stream that it returns.
 */
public final class EventHistory {
  /**
   * The most events of one user that are held in memory. A user with more is read twice: once to
   * find the duplicates, and once to return the events.
   */
  private static final int MAX_BUFFERED_EVENTS = 10_000;

  private static final Rejection OTHER_USER =
      new Rejection(Reason.MISSING_VALUE, "it is stored under another user_id than it has now");

  private final EventReader reader;
  private final History history;
  private final EventTable table;
  private final ClassLoader userCode;
  private final Erasures erasures;
  private final StoredDuplicates duplicates;
  private final IdentityHashMap<StoredStream, IdentityHashMap<EventSchema, StoredDecoder>>
      decoders = new IdentityHashMap<>();

  /** Whether some events were stored with a time that the current table may parse differently. */
  private final boolean timesMayDiffer;

  private HistoryExtent extent;

  /**
   * Creates a reader. If the history's current stream reads {@code event_id} in the same way as
   * this table, the reader uses that stream's duplicate rule. Otherwise it takes the rule from the
   * store's settings.
   */
  public EventHistory(Store store, History history, EventTable table, ClassLoader userCode) {
    reader = store.uncheckedEvents();
    this.history = history;
    this.table = table;
    this.userCode = userCode;
    erasures = store.erasures().read();
    extent = HistoryExtent.all(history);
    String id = table.identifier(EventTable.EVENT_ID);
    duplicates =
        new StoredDuplicates(
            history
                .current()
                .map(StoredStream::parsingRules)
                .filter(rules -> rules.id().equals(id))
                .map(rules -> new DuplicateRule(rules.duplicateMillis()))
                .orElseGet(() -> DuplicateRule.of(table, store.settings())),
            id);
    timesMayDiffer =
        history.streams().stream()
            .filter(
                stream ->
                    stream.backfilled()
                        || history.segments().stream()
                            .anyMatch(segment -> segment.stream() == stream.id()))
            .map(StoredStream::parsingRules)
            .filter(Objects::nonNull)
            .anyMatch(rules -> !StoredDecoder.readSameTimes(rules.over("", rules.fields()), table));
  }

  /**
   * Restricts later reads to a part of the history, and returns this reader. Duplicates are
   * detected only within that part.
   */
  public EventHistory within(HistoryExtent part) {
    extent = part;
    return this;
  }

  public Stream<PastEvent> scan(KeyRange range) {
    return scan(range, row -> {});
  }

  /**
   * Like {@link #scan(KeyRange)}, but also passes every stored row of the range to the observer,
   * including the rows that are skipped.
   */
  public Stream<PastEvent> scan(KeyRange range, Consumer<StoredEvent> observer) {
    return withoutDuplicates(read(reader.scan(range).peek(observer)), range, EventKey::range);
  }

  public Stream<PastEvent> ofUser(String user) {
    return scan(EventKey.range(user));
  }

  /** Returns the user's events with {@code from <= time < to}. */
  public Stream<PastEvent> ofUser(String user, long from, long to) {
    long margin = duplicates.rule().memoryMillis();
    // Row keys contain the event time as it was first parsed. If the current table may parse
    // it differently, a time range does not map to a key range, so read all the user's rows.
    KeyRange range =
        timesMayDiffer
            ? EventKey.range(user)
            : EventKey.range(
                user,
                Math.max(margin, from) - margin,
                Math.min(to, Long.MAX_VALUE - margin) + margin);
    return from >= to
        ? Stream.empty()
        : withoutDuplicates(read(reader.lookUp(range)), range, unused -> range)
            .filter(event -> from <= event.time() && event.time() < to);
  }

  /**
   * Returns the changes of a column's source field that this event proves to be corrections rather
   * than renames, because it has different values in the old and new fields.
   */
  public List<SourceChange> corrections(PastEvent event) {
    return decoder(event.stream(), event.stored().schema()).corrections(event.stored().event());
  }

  private Stream<PastEvent> read(Stream<StoredEvent> rows) {
    HistoryExtent part = extent;
    EventCopies.Selection selection =
        new EventCopies.Selection() {
          @Override
          public @Nullable StoredStream streamOf(StoredEvent row) {
            return row.streamIn(history);
          }

          @Override
          public boolean includes(StoredStream stream, Position position) {
            return part.contains(stream, position) && history.includes(stream, position);
          }
        };
    return Runs.of(rows, StoredEvent::hasSameUserAndTime, Integer.MAX_VALUE)
        .mapMulti(
            (instant, out) ->
                EventCopies.distinct(instant, selection).forEach(copy -> reread(copy, out)));
  }

  private void reread(EventCopies.Copy copy, Consumer<PastEvent> out) {
    Event event = copy.row().event();
    if (erasures.covers(event.user(), Math.min(event.time(), event.arrival()))) {
      return;
    }
    StoredDecoder.Reread reread = decoder(copy.stream(), copy.row().schema()).read(event);
    EventRow row = reread.row();
    if (row != null && row.user().equals(event.user())) {
      out.accept(
          new PastEvent(copy.row(), copy.stream(), row, reread.lacking(), reread.rejection()));
    } else if (!isOtherPipelinesCopy(copy, reread)) {
      // Report the event as unusable, even if it only has a different user under this table.
      // Lookups by user, including erasure, could not find it under that new user.
      out.accept(
          new PastEvent(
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
                      ? new EventTable(
                          table.name(),
                          schema.topic(),
                          table.format(),
                          table.zone(),
                          schema.fields(),
                          List.of(),
                          table.options())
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

  /**
   * Drops duplicates. For each user, {@code context} gives the key range in which to look for them,
   * which may extend beyond the range that is being read.
   */
  private Stream<PastEvent> withoutDuplicates(
      Stream<PastEvent> events, KeyRange range, Function<String, KeyRange> context) {
    if (!duplicates.rule().applies()) {
      return events;
    }
    Map<String, Set<ByteBuffer>> ofLastUser = new HashMap<>();
    return Runs.of(events, (one, other) -> user(one).equals(user(other)), MAX_BUFFERED_EVENTS)
        .mapMulti(
            (run, out) -> {
              String user = user(run.get(0));
              if (!ofLastUser.containsKey(user)) {
                ofLastUser.clear();
                KeyRange wanted = context.apply(user);
                boolean allBuffered =
                    run.size() < MAX_BUFFERED_EVENTS
                        && Bytes.compareTo(range.start(), wanted.start()) <= 0;
                try (Stream<PastEvent> all =
                    allBuffered ? run.stream() : read(reader.scan(wanted))) {
                  ofLastUser.put(user, duplicates.among(all.iterator()));
                }
              }
              Set<ByteBuffer> dropped = ofLastUser.getOrDefault(user, Set.of());
              run.stream()
                  .filter(event -> !dropped.contains(ByteBuffer.wrap(event.stored().key())))
                  .forEach(out);
            });
  }

  private static String user(PastEvent event) {
    return event.stored().event().user();
  }
}
