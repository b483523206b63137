package dev.footfall.store.hbase;

import dev.footfall.FootfallException;
import java.util.Base64;
import java.util.function.Predicate;
import org.apache.hadoop.hbase.HConstants;

/** Where a page ended, as text that is safe in a URL. */
public final class ContinuationToken {
  private ContinuationToken() {}

  public static String of(byte[] place) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(place);
  }

  public static byte[] read(String text, Predicate<byte[]> valid) {
    try {
      byte[] place = Base64.getUrlDecoder().decode(text);
      if (place.length < HConstants.MAX_ROW_LENGTH / 2 && valid.test(place)) {
        return place;
      }
    } catch (IllegalArgumentException e) {
      throw foreign();
    }
    throw foreign();
  }

  private static FootfallException foreign() {
    return new FootfallException("The cursor is not one that this query has returned.");
  }
}
