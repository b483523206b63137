package dev.footfall.store;

import dev.footfall.event.Position;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * The cell {@code cf_meta:source}: form (1 byte), schema id (8), partition (4), offset (8), arrival
 * (8), then the bits of {@code present}, lowest first. In the packed form those bits, and after
 * them each of the row's other cells in turn, are written after their lengths.
 *
 * @param present bit 0 for undeclared fields, then a bit for each column of the schema. Cells left
 *     by an earlier write of the row, perhaps of other types, are thereby never read.
 * @param packed the row's other cells, empty where absent; none if each has a cell of its own
 */
record SourceCell(
    long schemaId, Position position, long arrival, BitSet present, List<byte[]> packed) {
  static final CellName NAME = new CellName(EventRows.META_FAMILY, "source");

  private static final int CELL_PER_FIELD = 1;
  private static final int PACKED = 2;
  private static final int FIXED_BYTES = 29;

  byte[] encode() {
    ByteWriter out = new ByteWriter().write(packed.isEmpty() ? CELL_PER_FIELD : PACKED);
    out.writeFixed(schemaId, Long.BYTES).writeFixed(position.partition(), Integer.BYTES);
    out.writeFixed(position.offset(), Long.BYTES).writeFixed(arrival, Long.BYTES);
    if (packed.isEmpty()) {
      return out.write(present.toByteArray()).toArray();
    }
    out.writeSized(present.toByteArray());
    packed.forEach(out::writeSized);
    return out.toArray();
  }

  static SourceCell decode(byte[] cell) {
    ByteReader in = ByteReader.of(cell);
    int form = cell.length < FIXED_BYTES ? 0 : in.read();
    if (form != CELL_PER_FIELD && form != PACKED) {
      throw new UnreadableDataException(
          "An event is stored in a form that this Footfall does not know. Use a newer Footfall.");
    }
    long schemaId = in.readFixed(Long.BYTES);
    Position position = new Position((int) in.readFixed(Integer.BYTES), in.readFixed(Long.BYTES));
    long arrival = in.readFixed(Long.BYTES);
    BitSet present = BitSet.valueOf(form == PACKED ? in.readSized() : in.readRest());
    List<byte[]> packed = new ArrayList<>();
    while (in.hasMore()) {
      packed.add(in.readSized());
    }
    return new SourceCell(schemaId, position, arrival, present, packed);
  }
}
