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
 * The one reader of a pipeline's stored events, for fills, {@code explain}, {@code verify},
 * training sets and the SQL client. It gives each event once, as today's table reads it: without
 * the rows of other pipelines or of superseded readings, and without duplicates and erased events.
 * Each user's events come together, newest first. It is for one thread, and its streams must be
 * closed.
 */
public final class EventHistory {
  /** A user with more events than this is read twice, so as not to hold them all. */
  private static final int MOST_HELD = 10_000;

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
  private final boolean timesMoved;
  private HistoryExtent extent;

  /**
   * The duplicate rule is the history's own if its job has the same ids, and otherwise that of the
   * store's settings.
   */
  public EventHistory(Store store, History history, EventTable table, ClassLoader userCode) {
    reader = store.uncheckedEvents();
    this.history = history;
    this.table = table;
    this.userCode = userCode;
    erasures = store.erasures().read(Erasures.NONE);
    extent = HistoryExtent.all(history);
    String id = table.identifier(EventTable.EVENT_ID);
    duplicates =
        new StoredDuplicates(
            history
                .current()
                .map(StoredStream::reading)
                .filter(reading -> reading.id().equals(id))
                .map(reading -> new DuplicateRule(reading.duplicateMillis()))
                .orElseGet(() -> DuplicateRule.of(table, store.settings())),
            id);
    timesMoved =
        history.streams().stream()
            .filter(
                stream ->
                    stream.backfilled()
                        || history.segments().stream()
                            .anyMatch(segment -> segment.stream() == stream.id()))
            .map(StoredStream::reading)
            .filter(Objects::nonNull)
            .anyMatch(
                reading -> !StoredDecoder.readSameTimes(reading.over("", reading.fields()), table));
  }

  /** From now on, reads only this part of the history. Duplicates are judged within it. */
  public EventHistory within(HistoryExtent part) {
    extent = part;
    return this;
  }

  public Stream<PastEvent> scan(KeyRange range) {
    return scan(range, row -> {});
  }

  /**
   * As {@link #scan(KeyRange)}, and shows the observer every row of the range, whether or not it
   * counts.
   */
  public Stream<PastEvent> scan(KeyRange range, Consumer<StoredEvent> observer) {
    return withoutDuplicates(read(reader.scan(range).peek(observer)), range, EventKey::range);
  }

  public Stream<PastEvent> ofUser(String user) {
    return scan(EventKey.range(user));
  }

  /** The user's events with {@code from <= time < to}. */
  public Stream<PastEvent> ofUser(String user, long from, long to) {
    long margin = duplicates.rule().memoryMillis();
    // Rows are in the order of the times with which they were stored.
    KeyRange range =
        timesMoved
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

  /** The changes of a column's source that the event shows to be no renaming. */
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
    return Runs.of(rows, StoredEvent::sharesInstant, Integer.MAX_VALUE)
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
    } else if (!isOthersCopy(copy, reread)) {
      // No reader that goes by user, erase among them, could find it under its new user.
      out.accept(
          new PastEvent(
              copy.row(),
              copy.stream(),
              null,
              Set.of(),
              Objects.requireNonNullElse(reread.rejection(), OTHER_USER)));
    }
  }

  /** In layout 1, all pipelines of a topic wrote to one stream, each under its own users. */
  private boolean isOthersCopy(EventCopies.Copy copy, StoredDecoder.Reread reread) {
    Rejection rejection = reread.rejection();
    // An erasure leaves the other pipeline's row without this one's user.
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
              ParsingRules reading = stream.reading();
              EventTable then =
                  reading == null
                      ? new EventTable(
                          table.name(),
                          schema.topic(),
                          table.format(),
                          table.zone(),
                          schema.fields(),
                          List.of(),
                          table.options())
                      : reading.over(schema.topic(), schema.fields());
              return new StoredDecoder(
                  new StoredTable(
                      then, schema.keepsUndeclared(), stream.id() > StoredStream.LAYOUT_1),
                  table,
                  corrections(stream, schema),
                  userCode);
            });
  }

  /**
   * Another source of the user, in a stream that is read with today's, is another pipeline's and no
   * renaming.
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

  /** The context gives, for a user, the rows among which duplicates are looked for. */
  private Stream<PastEvent> withoutDuplicates(
      Stream<PastEvent> events, KeyRange range, Function<String, KeyRange> context) {
    if (!duplicates.rule().applies()) {
      return events;
    }
    Map<String, Set<ByteBuffer>> ofLastUser = new HashMap<>();
    return Runs.of(events, (one, other) -> user(one).equals(user(other)), MOST_HELD)
        .mapMulti(
            (run, out) -> {
              String user = user(run.get(0));
              if (!ofLastUser.containsKey(user)) {
                ofLastUser.clear();
                KeyRange wanted = context.apply(user);
                boolean held =
                    run.size() < MOST_HELD && Bytes.compareTo(range.start(), wanted.start()) <= 0;
                try (Stream<PastEvent> all = held ? run.stream() : read(reader.scan(wanted))) {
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
