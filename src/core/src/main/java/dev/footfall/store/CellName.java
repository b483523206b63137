package dev.footfall.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Result;
import org.jspecify.annotations.Nullable;

/** A family and a qualifier. */
final class CellName {
  final byte[] family;
  final byte[] qualifier;

  CellName(String family, String qualifier) {
    this.family = family.getBytes(UTF_8);
    this.qualifier = qualifier.getBytes(UTF_8);
  }

  byte @Nullable [] in(Result row) {
    return row.getValue(family, qualifier);
  }

  @Override
  public String toString() {
    return new String(family, UTF_8) + ":" + new String(qualifier, UTF_8);
  }

  /** The cell's timestamp, or 0 if the row lacks it. */
  long stampIn(Result row) {
    Cell cell = row.getColumnLatestCell(family, qualifier);
    return cell == null ? 0 : cell.getTimestamp();
  }
}
