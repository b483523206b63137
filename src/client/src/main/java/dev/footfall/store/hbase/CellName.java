package dev.footfall.store.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Result;
import org.jspecify.annotations.Nullable;

/** A family and a qualifier. */
public final class CellName {
  public final byte[] family;
  public final byte[] qualifier;

  public CellName(String family, String qualifier) {
    this.family = family.getBytes(UTF_8);
    this.qualifier = qualifier.getBytes(UTF_8);
  }

  public byte @Nullable [] in(Result row) {
    Cell cell = cellIn(row, 0);
    return cell == null ? null : CellUtil.cloneValue(cell);
  }

  @Override
  public String toString() {
    return new String(family, UTF_8) + ":" + new String(qualifier, UTF_8);
  }

  /**
   * Looks from a likely place on, and then round from the start. This is the read path: HBase's own
   * search builds a key for every look.
   */
  public @Nullable Cell cellIn(Result row, int likely) {
    Cell[] cells = row.rawCells();
    for (int i = 0; cells != null && i < cells.length; i++) {
      Cell cell = cells[(likely + i) % cells.length];
      if (CellUtil.matchingQualifier(cell, qualifier) && CellUtil.matchingFamily(cell, family)) {
        return cell;
      }
    }
    return null;
  }
}
