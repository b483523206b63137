package dev.footfall.store.hbase;

import java.util.List;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The results of one short scan, so that a long range can be read in several steps.
 *
 * @param rest the part of the range that has not been read yet; null if nothing is left
 */
public record ScanPage<T>(List<T> items, int rowsRead, @Nullable KeyRange rest) {
  public static <T> ScanPage<T> of(List<T> items, List<Result> rows, KeyRange range, boolean last) {
    KeyRange rest =
        last
            ? null
            : new KeyRange(
                Bytes.add(rows.get(rows.size() - 1).getRow(), new byte[1]), range.stop());
    return new ScanPage<>(items, rows.size(), rest);
  }
}
