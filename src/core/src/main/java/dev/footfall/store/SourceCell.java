package dev.footfall.store;

import dev.footfall.FootfallException;
import dev.footfall.event.Position;
import java.nio.ByteBuffer;
import java.util.BitSet;

/**
 * The cell {@code cf_meta:source}: form (1 byte), schema id (8), partition (4), offset (8), arrival
 * (8), then the bits of {@code present}, lowest first. The form says where the values lie.
 *
 * @param present bit 0 for undeclared fields, then a bit for each column of the schema. Cells left
 *     by an earlier write of the row, perhaps of other types, are thereby never read.
 */
record SourceCell(long schemaId, Position position, long arrival, BitSet present) {
  static final CellName NAME = new CellName(EventRows.META_FAMILY, "source");

  private static final byte CELL_PER_FIELD = 1;
  private static final int FIXED_BYTES = 29;

  byte[] encode() {
    byte[] bits = present.toByteArray();
    return ByteBuffer.allocate(FIXED_BYTES + bits.length)
        .put(CELL_PER_FIELD)
        .putLong(schemaId)
        .putInt(position.partition())
        .putLong(position.offset())
        .putLong(arrival)
        .put(bits)
        .array();
  }

  static SourceCell decode(byte[] cell) {
    ByteBuffer bytes = ByteBuffer.wrap(cell);
    if (cell.length < FIXED_BYTES || bytes.get() != CELL_PER_FIELD) {
      throw new FootfallException(
          "An event is stored in a form that this Footfall does not know. Use a newer Footfall.");
    }
    long schemaId = bytes.getLong();
    Position position = new Position(bytes.getInt(), bytes.getLong());
    return new SourceCell(schemaId, position, bytes.getLong(), BitSet.valueOf(bytes));
  }
}
