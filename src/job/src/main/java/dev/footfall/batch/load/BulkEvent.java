package dev.footfall.batch.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.footfall.config.Settings;
import dev.footfall.event.AnonymousUser;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.schema.EventTable;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.EventRowCodec;
import dev.footfall.store.event.IndexKey;
import dev.footfall.store.event.SourceCell;
import dev.footfall.store.hbase.CellCodec;
import dev.footfall.store.hbase.CellName;
import dev.footfall.store.hbase.RowWrite;
import dev.footfall.store.hbase.Salt;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * A backfilled event's HBase row and the key of its index row, in a form that can pass through
 * Flink's sort.
 *
 * <p>A backfilled event has no Kafka offset. Its offset only tells it apart from other events of
 * the same user and time that would have the same row key.
 */
final class BulkEvent {
  private static final Position FIRST = new Position(StoredStream.LOAD_PARTITION, 0);

  private final RowWrite row;
  private final byte[] indexRow;

  private BulkEvent(RowWrite row, byte[] indexRow) {
    this.row = row;
    this.indexRow = indexRow;
  }

  /** Serializes events for {@link BulkEventWriter#add}. Not thread-safe. */
  static final class Encoder {
    private final EventTable table;
    private final EventRowCodec rows;
    private final StoredStream stream;
    private final boolean packed;

    Encoder(EventTable table, StoredStream stream, Settings settings) {
      this.stream = stream;
      this.table = table;
      rows = new EventRowCodec(EventSchema.of(table, settings));
      packed = settings.get(StoreSettings.PACK_EVENTS);
    }

    /**
     * Serializes an event. A file does not say when an event arrived, so the event time is stored
     * as the arrival time.
     */
    void write(EventRow event, ByteWriter out) {
      Event stored =
          new Event(
              event.user(),
              event.type(),
              event.time(),
              event.id(),
              Map.of(),
              event.changedByParsing(table),
              event.undeclared(),
              FIRST,
              event.time(),
              0,
              false);
      RowWrite row =
          rows.encode(
              EventKey.row(stored, stream), stored, column -> event.cells()[column], packed);
      out.writeSized(row.row())
          .writeSized(
              AnonymousUser.is(event.user())
                  ? CellCodec.EMPTY
                  : IndexKey.of(stored, table.zone()).row());

      for (int cell = 0; cell < row.names().size(); cell++) {
        byte[] value = row.value(cell);
        out.writeUnsigned(value == null ? 0 : value.length + 1L)
            .write(value == null ? CellCodec.EMPTY : value);
      }
    }
  }

  /** Returns the row key of a serialized event. */
  static byte[] rowKey(byte[] encoded) {
    return ByteReader.of(encoded).readSized();
  }

  /**
   * Returns the sort order of a row key: the salt, followed by the next five bytes. The order never
   * decreases as row keys increase, and all of a user's rows have the same order.
   */
  static long order(byte[] rowKey) {
    long order = HexFormat.fromHexDigits(new String(rowKey, 0, Salt.DIGITS, US_ASCII));
    boolean ended = false;
    for (int i = Salt.DIGITS; i < Salt.DIGITS + 5; i++) {
      ended |= rowKey[i] == 0;
      order = order << Byte.SIZE | (ended ? 0 : rowKey[i] & 0xff);
    }
    return order;
  }

  static BulkEvent read(byte[] encoded, List<CellName> names) {
    ByteReader in = ByteReader.of(encoded);
    BulkEvent event = new BulkEvent(new RowWrite(in.readSized(), names), in.readSized());
    for (int cell = 0; cell < names.size(); cell++) {
      int length = in.readCount() - 1;
      if (length >= 0) {
        event.row.set(cell, in.read(length));
      }
    }
    return event;
  }

  RowWrite row() {
    return row;
  }

  /** Returns the index row's key, which is empty for an anonymous event. */
  byte[] indexRow() {
    return indexRow;
  }

  /**
   * Sets the offset that makes the row key unique. Only events without a unique id can share a row
   * key, and so need an offset above 0.
   */
  void setOffset(long offset) {
    if (offset > 0) {
      SourceCell source =
          SourceCell.decode(Objects.requireNonNull(row.value(EventRowCodec.SOURCE)));
      row.set(
          EventRowCodec.SOURCE,
          source.at(new Position(StoredStream.LOAD_PARTITION, offset)).encode());
      Bytes.putLong(row.row(), row.row().length - Long.BYTES, Long.MAX_VALUE - offset);
    }
  }
}
