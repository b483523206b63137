package dev.footfall.erasure;

import dev.footfall.event.Event;
import dev.footfall.schema.UserField;
import dev.footfall.store.Store;
import dev.footfall.store.event.EventReader;
import dev.footfall.store.event.EventRowCodec;
import dev.footfall.store.event.SourceCell;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.EventSchema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.RowMutations;

/**
 * Finds and redacts the stored and archived events of other users that contain an erased user's id.
 * No key or index leads to those events, so this scans the whole event table and event archive.
 */
final class SharedEvents {
  /** A stored event before redaction, and the fields that contain erased ids. */
  record Mention(StoredEvent event, Set<UserField> fields) {}

  private record Change(
      TableName table, Result row, StoredEvent before, Redaction.Redacted after) {}

  private final Store store;
  private final List<Change> changes = new ArrayList<>();

  SharedEvents(Store store) {
    this.store = store;
  }

  /**
   * Scans for the events to redact and remembers them, without changing anything. Returns those
   * that are in the event table.
   */
  List<Mention> find(Erasures erasures) {
    EventReader reader = store.uncheckedEvents();
    IdentityHashMap<EventSchema, Redaction> redactions = new IdentityHashMap<>();
    for (TableName table : List.of(store.names().events(), store.names().eventArchive())) {
      if (!store.exists(table)) {
        continue;
      }
      try (Stream<Result> rows =
          store.reader(table).scan(KeyRange.ALL.scan().setCacheBlocks(false))) {
        rows.forEach(
            row ->
                reader
                    .decode(row)
                    .ifPresent(
                        stored -> {
                          Event event = stored.event();
                          long knownSince = Math.min(event.time(), event.arrival());
                          redactions
                              .computeIfAbsent(
                                  stored.schema(),
                                  schema -> new Redaction(erasures, schema, Set.of()))
                              .apply(event, knownSince)
                              .filter(after -> !erasures.covers(event.user(), knownSince))
                              .ifPresent(
                                  after -> changes.add(new Change(table, row, stored, after)));
                        }));
      }
    }
    return changes.stream()
        .filter(change -> change.table().equals(store.names().events()))
        .map(change -> new Mention(change.before(), change.after().fields()))
        .toList();
  }

  /** Rewrites the events that {@link #find} found, without the ids, and returns their number. */
  int redact() {
    changes.forEach(this::write);
    return changes.size();
  }

  /**
   * Rewrites one event with its original cell timestamp, so that its expiry time does not change.
   */
  private void write(Change change) {
    Result row = change.row();
    Cell source = row.getColumnLatestCell(SourceCell.NAME.family, SourceCell.NAME.qualifier);
    boolean packed = !SourceCell.decode(CellUtil.cloneValue(source)).packed().isEmpty();
    Put put =
        new EventRowCodec(change.before().schema())
            .encode(row.getRow(), change.after().event(), packed)
            .toPut(source.getTimestamp());
    Delete rest = new Delete(row.getRow());
    for (Cell cell : row.rawCells()) {
      if (!put.has(CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell))) {
        rest.addColumns(
            CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell), cell.getTimestamp());
      }
    }
    try {
      RowMutations both = RowMutations.of(rest.isEmpty() ? List.of(put) : List.of(put, rest));
      store
          .calls()
          .await(
              store.connection().getTable(change.table()).mutateRow(both),
              "write to " + change.table());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
