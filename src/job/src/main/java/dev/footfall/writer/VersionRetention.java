package dev.footfall.writer;

import dev.footfall.store.event.EventCopies;
import dev.footfall.store.event.KeyedHistory;
import dev.footfall.store.event.OwnerKey;
import dev.footfall.store.event.Runs;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.StoredStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which stored versions have outlived the retention. It is given the rows of the table of
 * versions in order, and holds only one key's rows of one time.
 *
 * <p>Several histories may count one row, and each may have other successors for it. A row goes
 * only if none of them needs it. A version's age counts from the later of its version time and its
 * cell timestamp, so an old change log that has just been read is kept for the whole retention.
 */
final class VersionRetention {
  /** Receives the rows to remove, which must be removed in this order. */
  interface Removals {
    /**
     * Removes a version that is not its key's newest.
     *
     * @param until the version time until which it counted, or {@link Long#MIN_VALUE}
     */
    void superseded(StoredEvent version, long until);

    /** Removes a key's last version, a deletion. Doing so earlier would bring back an older one. */
    void deletion(StoredEvent version);

    /** Removes the index row of an owner who has no version of the key left. */
    void owner(OwnerKey index);
  }

  /** What one history has seen of the present key, from its newest version down. */
  private static final class Reader {
    final KeyedHistory history;
    @Nullable StoredEvent successor;
    boolean hasOldVersion;
    @Nullable StoredEvent oldDeletion;
    boolean keepsRow;

    Reader(KeyedHistory history) {
      this.history = history;
    }
  }

  private final List<KeyedHistory> histories;
  private final Set<Integer> swept;
  private final long horizon;
  private final Removals out;
  private final Set<OwnerKey> removedOwners = new HashSet<>();
  private final Set<OwnerKey> keptOwners = new HashSet<>();

  /** The deletions that can go if all the versions before them do, by their row keys. */
  private final Map<ByteBuffer, StoredEvent> deferred = new HashMap<>();

  private List<Reader> readers = List.of();
  private @Nullable String key;

  /**
   * Starts a pass.
   *
   * @param histories all the keyed histories of the namespace
   * @param swept the streams whose rows may be removed
   * @param horizon the wall-clock time one retention ago
   */
  VersionRetention(List<KeyedHistory> histories, Set<Integer> swept, long horizon, Removals out) {
    this.histories = histories;
    this.swept = swept;
    this.horizon = horizon;
    this.out = out;
  }

  void pass(Stream<StoredEvent> rows) {
    Runs.of(rows, StoredEvent::hasSameUserAndTime, Integer.MAX_VALUE).forEach(this::visit);
    endKey();
  }

  private void visit(List<StoredEvent> rows) {
    if (!rows.get(0).event().user().equals(key)) {
      endKey();
      key = rows.get(0).event().user();
      readers = histories.stream().map(Reader::new).toList();
    }
    Set<ByteBuffer> kept = new HashSet<>();
    Map<ByteBuffer, Long> until = new HashMap<>();
    rows.stream()
        .filter(row -> !swept.contains(row.stream()) || row.cellTimestamp() >= horizon)
        .forEach(row -> kept.add(id(row)));
    List<List<StoredEvent>> counted =
        readers.stream().map(reader -> claim(reader, rows, kept, until)).toList();
    for (int i = 0; i < readers.size(); i++) {
      readers.get(i).keepsRow |=
          counted.get(i).stream().anyMatch(row -> !row.isDeletion() && kept.contains(id(row)));
    }
    for (StoredEvent row : rows) {
      Optional<OwnerKey> owner = OwnerKey.of(row.event(), row.stream());
      if (kept.contains(id(row))) {
        deferred.remove(id(row));
        owner.ifPresent(keptOwners::add);
      } else if (!deferred.containsKey(id(row))) {
        out.superseded(
            row, row.isDeletion() ? Long.MIN_VALUE : until.getOrDefault(id(row), Long.MIN_VALUE));
        owner.ifPresent(removedOwners::add);
      }
    }
  }

  /** Adds the rows that a history needs to {@code kept}, and returns those that it counts. */
  private List<StoredEvent> claim(
      Reader reader, List<StoredEvent> rows, Set<ByteBuffer> kept, Map<ByteBuffer, Long> until) {
    List<StoredEvent> counted =
        EventCopies.versions(rows, reader.history).stream().map(EventCopies.Copy::row).toList();
    for (StoredEvent row : counted) {
      boolean old = Math.max(row.event().time(), row.cellTimestamp()) < horizon;
      if (reader.successor == null && old && row.isDeletion()) {
        reader.oldDeletion = row;
        deferred.put(id(row), row);
      } else if (reader.successor != null && reader.hasOldVersion) {
        until.merge(id(row), reader.successor.event().time(), Math::max);
      } else {
        kept.add(id(row));
      }
      reader.successor = row;
      reader.hasOldVersion |= old;
    }
    rows.stream()
        .filter(row -> wasJustReplaced(row, reader.history))
        .forEach(row -> kept.add(id(row)));
    return counted;
  }

  /** A restore from a savepoint can make a row count again after its topic was read anew. */
  private boolean wasJustReplaced(StoredEvent row, KeyedHistory in) {
    History history = in.history();
    StoredStream stream = in.streamOf(row);
    return stream != null
        && stream.pipeline().equals(history.pipeline())
        && !in.includes(stream, row.event().position())
        && history.segments().stream()
            .anyMatch(
                segment -> segment.origin().equals(stream.origin()) && segment.since() >= horizon);
  }

  private void endKey() {
    for (Reader reader : readers) {
      if (reader.oldDeletion != null && reader.keepsRow) {
        deferred.remove(id(reader.oldDeletion));
        OwnerKey.of(reader.oldDeletion.event(), reader.oldDeletion.stream())
            .ifPresent(keptOwners::add);
      }
    }
    for (StoredEvent deletion : deferred.values()) {
      out.deletion(deletion);
      OwnerKey.of(deletion.event(), deletion.stream()).ifPresent(removedOwners::add);
    }
    removedOwners.removeAll(keptOwners);
    removedOwners.forEach(out::owner);
    deferred.clear();
    removedOwners.clear();
    keptOwners.clear();
  }

  private static ByteBuffer id(StoredEvent row) {
    return ByteBuffer.wrap(row.key());
  }
}
