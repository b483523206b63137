package dev.footfall.store.hbase;

import dev.footfall.FootfallException;
import java.util.Base64;
import java.util.function.Predicate;
import org.apache.hadoop.hbase.HConstants;

/**
 * Encodes the position at which a page of results ended as URL-safe text. The public API calls this
 * text a cursor.
 */
public final class ContinuationToken {
  private ContinuationToken() {}

  public static String of(byte[] position) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(position);
  }

  public static byte[] read(String text, Predicate<byte[]> valid) {
    try {
      byte[] position = Base64.getUrlDecoder().decode(text);
      if (position.length < HConstants.MAX_ROW_LENGTH / 2 && valid.test(position)) {
        return position;
      }
    } catch (IllegalArgumentException e) {
      throw invalid();
    }
    throw invalid();
  }

  private static FootfallException invalid() {
    return new FootfallException("The cursor is not one that this query has returned.");
  }
}
