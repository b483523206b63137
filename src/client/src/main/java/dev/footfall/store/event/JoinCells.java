package dev.footfall.store.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.JoinedRow;
import dev.footfall.store.hbase.CellName;
import dev.footfall.store.hbase.RowWrite;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;

/** The cells {@code cf_meta:join:<id>}, each of which holds what an event saw through one join. */
public final class JoinCells {
  private static final String PREFIX = "join:";
  private static final byte[] PREFIX_BYTES = PREFIX.getBytes(UTF_8);

  private JoinCells() {}

  /** Adds the cells to a write of an event's row. */
  public static RowWrite add(RowWrite write, Map<String, JoinedRow> joined) {
    joined.forEach(
        (id, row) -> write.set(new CellName(EventRowCodec.META_FAMILY, PREFIX + id), row.bytes()));
    return write;
  }

  /** This is on the per-event path. */
  static Map<String, JoinedRow> in(Result row) {
    Map<String, JoinedRow> joined = Map.of();
    int length = PREFIX_BYTES.length;
    for (Cell cell : row.rawCells()) {
      byte[] name = cell.getQualifierArray();
      int at = cell.getQualifierOffset();
      if (cell.getQualifierLength() > length
          && Bytes.equals(name, at, length, PREFIX_BYTES, 0, length)
          && CellUtil.matchingFamily(cell, SourceCell.NAME.family)) {
        joined = joined.isEmpty() ? new HashMap<>(4) : joined;
        joined.put(
            new String(name, at + length, cell.getQualifierLength() - length, UTF_8),
            new JoinedRow(CellUtil.cloneValue(cell)));
      }
    }
    return joined;
  }
}
