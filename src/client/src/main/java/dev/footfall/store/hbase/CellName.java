package dev.footfall.store.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Result;
import org.jspecify.annotations.Nullable;

/** The column family and qualifier of a cell, encoded once as bytes. */
public final class CellName {
  public final byte[] family;
  public final byte[] qualifier;

  public CellName(String family, String qualifier) {
    this.family = family.getBytes(UTF_8);
    this.qualifier = qualifier.getBytes(UTF_8);
  }

  /** Returns the value of this cell in the row, or null if the row lacks the cell. */
  public byte @Nullable [] in(Result row) {
    Cell cell = cellIn(row, 0);
    return cell == null ? null : CellUtil.cloneValue(cell);
  }

  @Override
  public String toString() {
    return new String(family, UTF_8) + ":" + new String(qualifier, UTF_8);
  }

  /**
   * Finds this cell in the row, searching from the likely index and wrapping around. This is on the
   * read path, and avoids HBase's own search because that builds a key for every lookup.
   */
  public @Nullable Cell cellIn(Result row, int likelyIndex) {
    Cell[] cells = row.rawCells();
    for (int i = 0; cells != null && i < cells.length; i++) {
      Cell cell = cells[(likelyIndex + i) % cells.length];
      if (CellUtil.matchingQualifier(cell, qualifier) && CellUtil.matchingFamily(cell, family)) {
        return cell;
      }
    }
    return null;
  }
}
