package dev.footfall.store.hbase;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.client.Scan;

/**
 * The row keys from {@code start}, inclusive, to {@code stop}, exclusive. An empty array means that
 * the range has no bound on that side.
 */
@SuppressWarnings("ArrayRecordComponent")
public record KeyRange(byte[] start, byte[] stop) implements Serializable {
  public static final KeyRange ALL = new KeyRange(new byte[0], new byte[0]);

  private static final int ROWS_PER_CALL = 1_000;

  /** Divides a whole table into ranges that each have an equal share of the salts. */
  public static List<KeyRange> evenParts(int count) {
    List<KeyRange> parts = new ArrayList<>();
    byte[] start = ALL.start();
    for (byte[] split : Salt.splits(Salt.DIGITS, count)) {
      parts.add(new KeyRange(start, split));
      start = split;
    }
    parts.add(new KeyRange(start, ALL.stop()));
    return parts;
  }

  /** The keys that start with the prefix, whose last byte must not be FF. */
  public static KeyRange startingWith(byte[] prefix) {
    byte[] stop = Arrays.copyOf(prefix, prefix.length);
    stop[stop.length - 1]++;
    return new KeyRange(prefix, stop);
  }

  /** Whether the key is in this range. The range must have an upper bound. */
  public boolean contains(byte[] key) {
    return Arrays.compareUnsigned(start, key) <= 0 && Arrays.compareUnsigned(key, stop) < 0;
  }

  public Scan scan() {
    return new Scan().withStartRow(start).withStopRow(stop).setCaching(ROWS_PER_CALL);
  }
}
