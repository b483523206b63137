package dev.footfall.store.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.Position;
import dev.footfall.event.SentValue;
import dev.footfall.store.hbase.CellName;
import dev.footfall.store.hbase.UnreadableDataException;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The cell {@code cf_meta:source}, which says where a stored event came from and how to decode it.
 *
 * <p>It starts with the format (1 byte), the schema id (8), the partition (4), the offset (8) and
 * the arrival time (8). Parts follow, each with a tag, a length and that many bytes. A reader skips
 * a tag that it does not know, so a later release can add parts. Layout 1 has two older formats,
 * without tags.
 *
 * @param present bit 0 says whether there are undeclared fields, and one bit follows for each
 *     column of the schema. Only cells whose bit is set are read, so cells left by an earlier write
 *     of the row, which may have other types, are ignored.
 * @param packed the values of the row's other cells if the event is packed, with no bytes for an
 *     absent cell; an empty list otherwise
 * @param sent by column index, the values whose original text is stored too
 * @param version null unless the row is a version of a keyed table
 */
public record SourceCell(
    long schemaId,
    Position position,
    long arrival,
    BitSet present,
    List<byte[]> packed,
    Map<Integer, SentValue> sent,
    @Nullable VersionPart version) {
  public static final CellName NAME = new CellName(EventRowCodec.META_FAMILY, "source");

  private static final int LAYOUT_1_CELLS = 1;
  private static final int LAYOUT_1_PACKED = 2;
  private static final int TAGGED = 3;
  private static final int FIXED_BYTES = 29;

  /** Tags the presence bits, which start at the lowest bit. */
  private static final int PRESENT = 1;

  /** Tags the packed cells, each of which follows its length. */
  private static final int CELLS = 2;

  /**
   * Tags a value as it was sent: twice the column's index, plus one for JSON, and then the text.
   */
  private static final int SENT = 3;

  /** Tags the event's index in its record, unless that is 0. */
  private static final int INDEX = 4;

  /** Tags the {@link VersionPart}. */
  private static final int VERSION = 5;

  public byte[] encode() {
    ByteWriter out = new ByteWriter().write(TAGGED);
    out.writeFixed(schemaId, Long.BYTES).writeFixed(position.partition(), Integer.BYTES);
    out.writeFixed(position.offset(), Long.BYTES).writeFixed(arrival, Long.BYTES);
    out.write(PRESENT).writeSized(present.toByteArray());
    if (position.index() > 0) {
      out.write(INDEX).writeSized(new ByteWriter().writeUnsigned(position.index()).toArray());
    }
    if (version != null) {
      out.write(VERSION).writeSized(version.encode());
    }
    if (!packed.isEmpty()) {
      ByteWriter cells = new ByteWriter();
      packed.forEach(cells::writeSized);
      out.write(CELLS).writeSized(cells.toArray());
    }
    sent.forEach(
        (column, value) ->
            out.write(SENT)
                .writeSized(
                    new ByteWriter()
                        .writeUnsigned(2L * column + (value.json() ? 1 : 0))
                        .write(value.text().getBytes(UTF_8))
                        .toArray()));
    return out.toArray();
  }

  public static SourceCell decode(byte[] cell) {
    ByteReader in = ByteReader.of(cell);
    int form = cell.length < FIXED_BYTES ? 0 : in.read();
    if (form < LAYOUT_1_CELLS || form > TAGGED) {
      throw new UnreadableDataException(
          "An event is stored in a form that this Footfall does not know. Use a newer Footfall.");
    }
    long schemaId = in.readFixed(Long.BYTES);
    Position position = new Position((int) in.readFixed(Integer.BYTES), in.readFixed(Long.BYTES));
    long arrival = in.readFixed(Long.BYTES);
    if (form != TAGGED) {
      BitSet present = BitSet.valueOf(form == LAYOUT_1_PACKED ? in.readSized() : in.readRest());
      return new SourceCell(schemaId, position, arrival, present, cells(in), Map.of(), null);
    }
    BitSet present = new BitSet();
    List<byte[]> packed = List.of();
    Map<Integer, SentValue> sent = new TreeMap<>();
    VersionPart version = null;
    while (in.hasMore()) {
      int tag = in.read();
      ByteReader part = ByteReader.of(in.readSized());
      if (tag == PRESENT) {
        present = BitSet.valueOf(part.array());
      } else if (tag == CELLS) {
        packed = cells(part);
      } else if (tag == INDEX) {
        position = position.ofEvent(part.readCount());
      } else if (tag == VERSION) {
        version = VersionPart.decode(part);
      } else if (tag == SENT) {
        int head = part.readCount();
        sent.put(head / 2, new SentValue(new String(part.readRest(), UTF_8), head % 2 == 1));
      }
    }
    return new SourceCell(schemaId, position, arrival, present, packed, sent, version);
  }

  public SourceCell at(Position other) {
    return new SourceCell(schemaId, other, arrival, present, packed, sent, version);
  }

  private static List<byte[]> cells(ByteReader in) {
    List<byte[]> cells = new ArrayList<>();
    while (in.hasMore()) {
      cells.add(in.readSized());
    }
    return cells;
  }
}
