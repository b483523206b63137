package dev.footfall.store.event;

import dev.footfall.event.Event;
import dev.footfall.event.Version;
import dev.footfall.store.hbase.CellName;
import dev.footfall.store.hbase.KeyBuilder;
import dev.footfall.store.hbase.KeyParser;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.RowWrite;
import dev.footfall.store.hbase.Salt;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * A row of the versions table which says that a user has owned a key in a stream. Its row key is
 * the user's salt, the user, {@code 00 02}, the key, a separator and the stream number in 4 bytes.
 * It has no source cell, so readers of versions skip it.
 */
public record OwnerKey(String user, String key, int stream) {
  private static final List<CellName> CELLS =
      List.of(new CellName(EventRowCodec.META_FAMILY, "owns"));
  private static final int END_OF_OWNER = 2;

  /** Returns the index row that a version needs, which is none if it has no owner. */
  public static Optional<OwnerKey> of(Event event, int stream) {
    return Optional.ofNullable(event.version())
        .map(Version::owner)
        .map(owner -> new OwnerKey(owner, event.user(), stream));
  }

  /** Parses a row of the versions table, unless it is a version. */
  public static Optional<OwnerKey> in(Result result) {
    if (CELLS.get(0).in(result) == null) {
      return Optional.empty();
    }
    byte[] row = result.getRow();
    int end = Salt.DIGITS;
    while (row[end] != 0 || row[end + 1] != END_OF_OWNER) {
      end++;
    }
    return Optional.of(
        new OwnerKey(
            new KeyParser(Arrays.copyOf(row, end), Salt.DIGITS).text(),
            new KeyParser(row, end + 2).text(),
            Bytes.toInt(row, row.length - Integer.BYTES)));
  }

  public static KeyRange range(String user) {
    return KeyRange.startingWith(ofUser(user).build());
  }

  public byte[] row() {
    return ofUser(user).text(key).separator().int32(stream).build();
  }

  public RowWrite write() {
    return new RowWrite(row(), CELLS).set(0, Bytes.toBytes(true));
  }

  private static KeyBuilder ofUser(String user) {
    return new KeyBuilder().ascii(Salt.of(user)).text(user).int8(0).int8(END_OF_OWNER);
  }
}
