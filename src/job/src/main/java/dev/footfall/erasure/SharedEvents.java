package dev.footfall.erasure;

import dev.footfall.event.Event;
import dev.footfall.schema.UserField;
import dev.footfall.store.Store;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.TableNames;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.EventSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.TableName;

/**
 * Finds and redacts the stored and archived events of other users that contain an erased user's id,
 * or that have seen such a user's row through a join. No key or index leads to those events, so
 * this scans the whole event table and event archive.
 */
final class SharedEvents {
  /** A stored event or version before redaction, and the fields that contain erased ids. */
  record Mention(StoredEvent event, Set<UserField> fields) {}

  private record Change(StoredRow before, Redaction.Redacted after) {}

  private final Store store;
  private final Erasures erasures;
  private final SeenRows seen;
  private final IdentityHashMap<EventSchema, Redaction> redactions = new IdentityHashMap<>();
  private final List<Change> changes = new ArrayList<>();

  SharedEvents(Store store, Erasures erasures, SeenRows seen) {
    this.store = store;
    this.erasures = erasures;
    this.seen = seen;
  }

  /**
   * Scans for the events to redact and remembers them, without changing anything. Returns those
   * that are not archived.
   *
   * @param inFields whether a record's own fields may name another user than it is stored under
   */
  List<Mention> find(boolean inFields) {
    TableNames names = store.names();
    List<TableName> tables = new ArrayList<>();
    if (inFields || seen.reachOtherUsers()) {
      tables.addAll(List.of(names.events(), names.eventArchive()));
    }
    if (inFields) {
      tables.add(names.versions());
    }
    for (TableName table : tables.stream().filter(store::exists).toList()) {
      try (Stream<StoredRow> rows = StoredRow.scan(store, table, KeyRange.ALL)) {
        rows.forEach(
            row ->
                redacted(row.stored(), inFields)
                    .filter(after -> !row.stored().isErased(erasures))
                    .ifPresent(after -> changes.add(new Change(row, after))));
      }
    }
    return changes.stream()
        .filter(change -> !change.before().table().equals(names.eventArchive()))
        .map(change -> new Mention(change.before().stored(), change.after().fields()))
        .toList();
  }

  /** Rewrites the events that {@link #find} found, without the ids, and returns their number. */
  int redact() {
    changes.forEach(change -> change.before().replace(store, change.after().event()));
    return changes.size();
  }

  private Optional<Redaction.Redacted> redacted(StoredEvent stored, boolean inFields) {
    Event event = stored.event();
    Optional<Redaction.Redacted> own =
        inFields
            ? redactions
                .computeIfAbsent(
                    stored.schema(), schema -> new Redaction(erasures, schema, Set.of()))
                .apply(event, Math.min(event.time(), event.arrival()))
            : Optional.empty();
    Optional<Redaction.Redacted> joined =
        seen.apply(own.map(Redaction.Redacted::event).orElse(event));
    Set<UserField> fields = new HashSet<>();
    Stream.concat(own.stream(), joined.stream()).forEach(each -> fields.addAll(each.fields()));
    return joined.or(() -> own).map(last -> new Redaction.Redacted(last.event(), fields));
  }
}
