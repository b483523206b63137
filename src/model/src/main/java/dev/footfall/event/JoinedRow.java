package dev.footfall.event;

import dev.footfall.schema.Join;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import org.jspecify.annotations.Nullable;

/**
 * What an event saw through one {@link Join}. It is stored with the event, and never corrected.
 *
 * @param bytes no bytes if the key had no row. Otherwise the version's order with its length, and
 *     then for each column its id in 8 bytes and its nullable value with its length.
 */
@SuppressWarnings("ArrayRecordComponent")
public record JoinedRow(byte[] bytes) {
  public static final JoinedRow NONE = new JoinedRow(new byte[0]);

  /** Returns what a join takes from a version, given the cells of the keyed table's row. */
  public static JoinedRow of(Join join, byte[] order, @Nullable Object[] keyedRow) {
    ByteWriter out = new ByteWriter().writeSized(order);
    ByteWriter value = new ByteWriter();
    for (Join.Cell column : join.columns()) {
      ValueCodec.writeNullable(column.type(), keyedRow[column.column()], value.clear());
      out.writeFixed(column.id(), Long.BYTES).writeUnsigned(value.size());
      out.write(value.array(), 0, value.size());
    }
    return new JoinedRow(out.toArray());
  }

  /** Returns the {@link Version#order} of the version that was seen, or null if there was none. */
  public byte @Nullable [] order() {
    return bytes.length == 0 ? null : ByteReader.of(bytes).readSized();
  }

  /**
   * Sets the join's cells in an event row. Returns false if the join now reads a column that it did
   * not read when the event was stored. That column must be taken from the version itself.
   */
  public boolean fill(Join join, @Nullable Object[] cells) {
    if (bytes.length == 0) {
      return true;
    }
    cells[join.matchedCell()] = true;
    ByteReader in = ByteReader.of(bytes);
    in.skip(in.readCount());
    int found = 0;
    while (in.hasMore()) {
      long id = in.readFixed(Long.BYTES);
      int length = in.readCount();
      int start = in.position();
      for (Join.Cell column : join.columns()) {
        if (column.id() == id) {
          cells[column.cell()] =
              ValueCodec.readNullable(column.type(), in.wrap(bytes, start, bytes.length));
          found++;
        }
      }
      in.wrap(bytes, start + length, bytes.length);
    }
    return found == join.columns().size();
  }
}
