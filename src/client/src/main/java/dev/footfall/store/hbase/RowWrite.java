package dev.footfall.store.hbase;

import dev.footfall.schema.Profile;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.jspecify.annotations.Nullable;

/** Some cells of one row, not yet stamped. It is on the per-event path. */
public final class RowWrite {
  /** About what the heap spends on a row, and on a cell, beyond their bytes. */
  private static final int OVERHEAD = 96;

  /** Stands, by its identity, for a cell that an earlier write to the row must no longer set. */
  private static final byte[] WITHDRAWN = new byte[0];

  private final byte[] row;
  private final List<CellName> names;
  private final byte[] @Nullable [] values;
  private long bytes;
  private long eventAt = Profile.NO_EVENT;
  private List<CellName> doomed = List.of();
  private long doomedUpTo;

  /** All writes to a table share one list of names, so that their cells line up. */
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
    return values[cell] == WITHDRAWN ? null : values[cell];
  }

  /** The memory that the write takes up until it is acknowledged. */
  public long bytes() {
    return bytes;
  }

  /** Notes that the write carries an event that arrived at this wall time. */
  public RowWrite after(long arrival) {
    eventAt = Math.min(eventAt, arrival);
    return this;
  }

  /** When the oldest event that the write carries arrived, or {@link Profile#NO_EVENT}. */
  public long eventAt() {
    return eventAt;
  }

  public RowWrite set(int cell, byte[] value) {
    doomed = List.of();
    byte[] old = values[cell];
    bytes += value.length + (old == null ? OVERHEAD + row.length : -old.length);
    values[cell] = value;
    return this;
  }

  /** Leaves the cell unwritten, even if this is merged with an earlier write that sets it. */
  public RowWrite withdraw(int cell) {
    return set(cell, WITHDRAWN);
  }

  /** Makes this a deletion of cells up to a stamp, until any cell is set. */
  public RowWrite deleting(List<CellName> cells, long upTo) {
    doomed = cells;
    doomedUpTo = upTo;
    return this;
  }

  /** Takes over the cells of a later write to the same row. */
  public void absorb(RowWrite later) {
    after(later.eventAt);
    for (int cell = 0; cell < values.length; cell++) {
      byte[] value = later.values[cell];
      if (value != null) {
        set(cell, value);
      }
    }
  }

  /** Empties the cells that HBase would measure as over the limit, and names them. */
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

  public Mutation toMutation(long stamp) {
    if (doomed.isEmpty()) {
      return toPut(stamp);
    }
    Delete delete = new Delete(row);
    doomed.forEach(cell -> delete.addColumns(cell.family, cell.qualifier, doomedUpTo));
    return delete;
  }

  public Put toPut(long stamp) {
    Put put = new Put(row, stamp, true);
    for (int cell = 0; cell < values.length; cell++) {
      byte[] value = value(cell);
      if (value != null) {
        put.addColumn(names.get(cell).family, names.get(cell).qualifier, stamp, value);
      }
    }
    return put;
  }

  /** A region server counts the cell's length prefix too. */
  private long size(CellName name, byte[] value) {
    return Integer.BYTES
        + KeyValue.getKeyValueDataStructureSize(
            row.length, name.family.length, name.qualifier.length, value.length);
  }
}
