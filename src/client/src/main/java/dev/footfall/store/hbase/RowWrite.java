package dev.footfall.store.hbase;

import dev.footfall.schema.Profile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.jspecify.annotations.Nullable;

/**
 * A pending write to one row, which gets its cell timestamp only when it is sent. Pending writes to
 * the same row can be merged. This class is on the per-event path.
 */
public final class RowWrite {
  /** The approximate heap overhead of a row or a cell, in bytes. */
  private static final int OVERHEAD = 96;

  /** Marks a cell that must stay unwritten after a merge. It is compared by identity. */
  private static final byte[] UNSET = new byte[0];

  private static final long OWN_TIMESTAMP = -1;

  private final byte[] row;
  private List<CellName> names;
  private byte[] @Nullable [] values;
  private long fixedTimestamp = OWN_TIMESTAMP;
  private long bytes;
  private long eventAt = Profile.NO_EVENT;
  private List<CellName> toDelete = List.of();
  private long deleteUpTo;
  private @Nullable Profile profile;

  /**
   * Creates an empty write. Cells are addressed by their index in {@code names}. Writes that share
   * the list are merged fastest.
   */
  public RowWrite(byte[] row, List<CellName> names) {
    this.row = row;
    this.names = names;
    this.values = new byte[names.size()][];
    this.bytes = (long) OVERHEAD + row.length;
  }

  public byte[] row() {
    return row;
  }

  public List<CellName> names() {
    return names;
  }

  public byte @Nullable [] value(int cell) {
    return values[cell] == UNSET ? null : values[cell];
  }

  /** The memory that the write takes up until it is acknowledged. */
  public long bytes() {
    return bytes;
  }

  /** Records that the write includes an event that arrived at this wall-clock time. */
  public RowWrite after(long arrival) {
    eventAt = Math.min(eventAt, arrival);
    return this;
  }

  /** The arrival time of the oldest event in this write, or {@link Profile#NO_EVENT}. */
  public long eventAt() {
    return eventAt;
  }

  /** Records the whole row of which this write stores the changes. */
  public RowWrite of(Profile whole) {
    profile = whole;
    return this;
  }

  /** The row as it is after this write and all that were merged into it, if it was recorded. */
  public @Nullable Profile profile() {
    return profile;
  }

  public RowWrite set(int cell, byte[] value) {
    toDelete = List.of();
    byte[] old = values[cell];
    bytes += value.length + (old == null ? OVERHEAD + row.length : -old.length);
    values[cell] = value;
    return this;
  }

  /** Sets a cell that need not be among this write's names. */
  public RowWrite set(CellName name, byte[] value) {
    for (int cell = 0; cell < values.length; cell++) {
      if (Arrays.equals(names.get(cell).qualifier, name.qualifier)
          && Arrays.equals(names.get(cell).family, name.family)) {
        return set(cell, value);
      }
    }
    names = new ArrayList<>(names);
    names.add(name);
    values = Arrays.copyOf(values, names.size());
    return set(values.length - 1, value);
  }

  /** Gives the cells this timestamp, instead of the one with which the write is sent. */
  public RowWrite at(long timestamp) {
    fixedTimestamp = timestamp;
    return this;
  }

  /** Leaves the cell unwritten, even if this is merged with an earlier write that sets it. */
  public RowWrite unset(int cell) {
    return set(cell, UNSET);
  }

  /** Turns this write into a deletion of all that earlier writes have stored in its cells. */
  public RowWrite removing() {
    Arrays.fill(values, null);
    return deleting(names, OWN_TIMESTAMP);
  }

  /**
   * Turns this write into a deletion of the cells' versions up to a cell timestamp. Setting any
   * cell afterwards cancels the deletion.
   */
  public RowWrite deleting(List<CellName> cells, long upTo) {
    toDelete = cells;
    deleteUpTo = upTo;
    return this;
  }

  /** Merges a later write to the same row into this one. The later write's cells win. */
  @SuppressWarnings("ReferenceEquality") // Comparing the lists would cost as much as it saves.
  public void merge(RowWrite later) {
    after(later.eventAt);
    if (!later.toDelete.isEmpty() && later.deleteUpTo == OWN_TIMESTAMP) {
      removing();
    }
    if (later.toDelete.isEmpty() || later.deleteUpTo == OWN_TIMESTAMP) {
      profile = later.profile;
    }
    fixedTimestamp = later.fixedTimestamp;
    for (int cell = 0; cell < later.values.length; cell++) {
      byte[] value = later.values[cell];
      if (value != null && names == later.names) {
        set(cell, value);
      } else if (value != null) {
        set(later.names.get(cell), value);
      }
    }
  }

  /** Empties the cells that exceed HBase's size limit, and returns their names. */
  public List<CellName> emptyCellsOver(long limit) {
    List<CellName> emptied = new ArrayList<>();
    for (int cell = 0; cell < values.length; cell++) {
      byte[] value = values[cell];
      CellName name = names.get(cell);
      if (value != null && value.length > 0 && size(name, value) > limit) {
        set(cell, CellCodec.EMPTY);
        emptied.add(name);
      }
    }
    return emptied;
  }

  public Mutation toMutation(long timestamp) {
    if (toDelete.isEmpty()) {
      return toPut(fixedTimestamp == OWN_TIMESTAMP ? timestamp : fixedTimestamp);
    }
    Delete delete = new Delete(row);
    long upTo = deleteUpTo == OWN_TIMESTAMP ? timestamp : deleteUpTo;
    toDelete.forEach(cell -> delete.addColumns(cell.family, cell.qualifier, upTo));
    return delete;
  }

  public Put toPut(long timestamp) {
    Put put = new Put(row, timestamp, true);
    for (int cell = 0; cell < values.length; cell++) {
      byte[] value = value(cell);
      if (value != null) {
        put.addColumn(names.get(cell).family, names.get(cell).qualifier, timestamp, value);
      }
    }
    return put;
  }

  /** Measures a cell as a region server does, which includes its length prefix. */
  private long size(CellName name, byte[] value) {
    return Integer.BYTES
        + KeyValue.getKeyValueDataStructureSize(
            row.length, name.family.length, name.qualifier.length, value.length);
  }
}
