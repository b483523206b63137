package dev.footfall.store.hbase;

import java.util.List;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * What one short scan has found.
 *
 * @param rest the part of the range that is still to read; null at its end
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
