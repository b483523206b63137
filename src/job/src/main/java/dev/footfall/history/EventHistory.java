package dev.footfall.history;

import dev.footfall.schema.EventTable;
import dev.footfall.schema.SourceChange;
import dev.footfall.store.Store;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.EventReader;
import dev.footfall.store.event.OwnerKey;
import dev.footfall.store.event.Runs;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.event.VersionReader;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.VersionSweeps;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Reads a pipeline's stored events. Fills, {@code explain}, {@code verify}, training sets and the
 * SQL client all use this class, so they agree on which events count.
 *
 * <p>Each event is returned once, decoded with the current form of its table. The reader skips
 * duplicates, erased events, rows outside the tables' histories, and rows that were superseded when
 * a topic was read again. One scan serves all the tables. Events are grouped by user, and each
 * user's events come newest first.
 *
 * <p>The versions of keyed tables follow the events, table by table and key by key. Each key's
 * versions come newest first, with its deletions. Events have the cells of all their joins set. A
 * joined table need not be among the sources, and its versions are then only looked up.
 *
 * <p>This class is not thread-safe. The caller must close each stream that it returns.
 */
public final class EventHistory {
  /**
   * The most events of one user that are held in memory. A user with more is read twice: once to
   * find the duplicates, and once to return the events.
   */
  private static final int MAX_BUFFERED_EVENTS = 10_000;

  private final EventReader reader;
  private final VersionReader versions;
  private final VersionSweeps sweeps;
  private final List<TableEvents> sourceTables;
  private final List<TableEvents> tables;
  private final List<TableEvents> keyedTables;
  private @Nullable JoinLookups lookups;

  public EventHistory(Store store, List<TableHistory> sources, ClassLoader userCode) {
    reader = store.uncheckedEvents();
    Erasures erasures = store.erasures().read();
    versions = store.versions();
    sweeps = store.catalog().sweeps();
    sourceTables =
        sources.stream()
            .map(source -> new TableEvents(source, store.settings(), erasures, userCode))
            .toList();
    tables = sourceTables.stream().filter(each -> !each.table.keyed()).toList();
    keyedTables = sourceTables.stream().filter(each -> each.table.keyed()).toList();
    lookups =
        new JoinLookups(
            sources.stream().map(TableHistory::table).toList(),
            keyed ->
                lookup(
                    new TableEvents(
                        historyOf(keyed, store, sources), store.settings(), erasures, userCode)),
            userCode);
  }

  private VersionLookup lookup(TableEvents table) {
    return new VersionLookup(versions, table, () -> sweeps.removedUntil(table.history));
  }

  private static TableHistory historyOf(EventTable keyed, Store store, List<TableHistory> sources) {
    return new TableHistory(
        keyed,
        sources.stream()
            .filter(source -> source.table().name().equals(keyed.name()))
            .map(TableHistory::history)
            .findFirst()
            .orElseGet(
                () ->
                    new HistoryResolver(store, keyed)
                        .forReading(sources.get(0).history().pipeline())));
  }

  /** Creates a reader of one table's own columns, which makes no lookups. */
  public EventHistory(Store store, History history, EventTable table, ClassLoader userCode) {
    this(store, List.of(new TableHistory(table, history)), userCode);
    lookups = null;
  }

  /** Makes events have only the join cells that were stored with them, and returns this reader. */
  public EventHistory withoutLookups() {
    lookups = null;
    return this;
  }

  /**
   * Restricts reads to a part of each table's history, and returns this reader. Duplicates are
   * detected only within those parts.
   */
  public EventHistory within(List<HistoryExtent> parts) {
    for (int i = 0; i < sourceTables.size(); i++) {
      sourceTables.get(i).restrictTo(parts.get(i));
    }
    return this;
  }

  public Stream<PastEvent> scan(KeyRange range) {
    return scan(range, row -> {});
  }

  /**
   * Like {@link #scan(KeyRange)}, but also passes every stored event of the range to the observer,
   * including the rows that are skipped.
   */
  public Stream<PastEvent> scan(KeyRange range, Consumer<StoredEvent> observer) {
    return thenVersions(events(range, observer), table -> table.versions(versions.scan(range)));
  }

  /** Returns the user's events, and all the versions of the keys that the user has ever owned. */
  public Stream<PastEvent> ofUser(String user) {
    return ofUser(user, row -> {});
  }

  /** Like {@link #ofUser(String)}, with an observer as for {@link #scan(KeyRange, Consumer)}. */
  public Stream<PastEvent> ofUser(String user, Consumer<StoredEvent> observer) {
    return thenVersions(events(EventKey.range(user), observer), table -> ownedBy(user, table));
  }

  /** Like {@link #ofUser(String)}, but of the events only those with {@code from <= time < to}. */
  public Stream<PastEvent> ofUser(String user, long from, long to) {
    return thenVersions(
        tables.isEmpty() ? Stream.empty() : joined(eventsOf(user, from, to)),
        table -> ownedBy(user, table));
  }

  /** Returns the versions that the keyed tables have of one key, given as its text. */
  public Stream<PastEvent> ofKey(String key) {
    return thenVersions(
        Stream.empty(), table -> table.versions(versions.scan(EventKey.range(key))));
  }

  /** Returns the keyed tables' current rows in the range, which must not divide a key. */
  public Stream<PastEvent> currentRows(KeyRange range) {
    return thenVersions(Stream.empty(), table -> table.versions(versions.scan(range)))
        .filter(version -> version.until() == Long.MAX_VALUE && version.isRow());
  }

  /** Returns the current rows of those of these keys that have one, each key given as its text. */
  public List<PastEvent> currentRows(List<String> keys) {
    List<VersionReader.AsOf> questions = keys.stream().map(VersionReader.AsOf::newest).toList();
    return keyedTables.stream()
        .flatMap(table -> lookup(table).find(questions).stream())
        .flatMap(newestFirst -> newestFirst.stream().limit(1))
        .filter(PastEvent::isRow)
        .toList();
  }

  private Stream<PastEvent> events(KeyRange range, Consumer<StoredEvent> observer) {
    return tables.isEmpty()
        ? Stream.empty()
        : joined(
            withoutDuplicates(read(reader.scan(range).peek(observer)), range, EventKey::range));
  }

  private Stream<PastEvent> joined(Stream<PastEvent> events) {
    return lookups == null ? events : lookups.complete(events);
  }

  private Stream<PastEvent> thenVersions(
      Stream<PastEvent> events, Function<TableEvents, Stream<PastEvent>> ofTable) {
    // Until some keyed table has a stream, the namespace may lack the table of versions.
    List<TableEvents> stored =
        keyedTables.stream().filter(table -> !table.history.streams().isEmpty()).toList();
    return stored.isEmpty() ? events : Stream.concat(events, Runs.concat(stored, ofTable));
  }

  private Stream<PastEvent> ownedBy(String user, TableEvents table) {
    List<String> keys =
        versions.ownedBy(user).stream()
            .filter(owned -> table.history.stream(owned.stream()).isPresent())
            .map(OwnerKey::key)
            .distinct()
            .toList();
    return Runs.concat(keys, key -> table.versions(versions.scan(EventKey.range(key))));
  }

  private Stream<PastEvent> eventsOf(String user, long from, long to) {
    long margin =
        tables.stream().mapToLong(table -> table.duplicates.rule().memoryMillis()).max().orElse(0);
    // Row keys contain the event time as it was first parsed. If the current table may parse
    // it differently, a time range does not map to a key range, so read all the user's rows.
    KeyRange range =
        tables.stream().anyMatch(table -> table.timesMayDiffer)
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
   * than renames.
   */
  public List<SourceChange> corrections(PastEvent event) {
    return sourceTables.stream()
        .filter(table -> table.table.name().equals(event.table()))
        .flatMap(table -> table.corrections(event).stream())
        .toList();
  }

  private Stream<PastEvent> read(Stream<StoredEvent> rows) {
    return Runs.of(rows, StoredEvent::hasSameUserAndTime, Integer.MAX_VALUE)
        .mapMulti((instant, out) -> tables.forEach(table -> table.read(instant, out)));
  }

  /**
   * Drops duplicates. For each user, {@code context} gives the key range in which to look for them,
   * which may extend beyond the range that is being read.
   */
  private Stream<PastEvent> withoutDuplicates(
      Stream<PastEvent> events, KeyRange range, Function<String, KeyRange> context) {
    List<TableEvents> withIds =
        tables.stream().filter(table -> table.duplicates.rule().applies()).toList();
    if (withIds.isEmpty()) {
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
                ofLastUser.put(
                    user,
                    duplicates(
                        withIds, () -> allBuffered ? run.stream() : read(reader.scan(wanted))));
              }
              Set<ByteBuffer> dropped = ofLastUser.getOrDefault(user, Set.of());
              run.stream()
                  .filter(event -> !dropped.contains(ByteBuffer.wrap(event.stored().key())))
                  .forEach(out);
            });
  }

  private static Set<ByteBuffer> duplicates(
      List<TableEvents> tables, Supplier<Stream<PastEvent>> ofUser) {
    Set<ByteBuffer> keys = new HashSet<>();
    for (TableEvents table : tables) {
      try (Stream<PastEvent> all = ofUser.get()) {
        keys.addAll(
            table.duplicates.among(
                all.filter(event -> event.table().equals(table.table.name())).iterator()));
      }
    }
    return keys;
  }

  private static String user(PastEvent event) {
    return event.stored().event().user();
  }
}
