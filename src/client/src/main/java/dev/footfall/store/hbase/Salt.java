package dev.footfall.store.hbase;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Computes the hex digits at the start of a row key, which spread consecutive ids over the regions.
 */
public final class Salt {
  public static final int DIGITS = 4;

  private static final ThreadLocal<MessageDigest> MD5 =
      ThreadLocal.withInitial(DigestUtils::getMd5Digest);

  private Salt() {}

  public static String of(String text) {
    return HexFormat.of().formatHex(md5(text), 0, DIGITS / 2);
  }

  public static byte[] md5(String text) {
    return MD5.get().digest(text.getBytes(UTF_8));
  }

  /**
   * Returns the split keys that divide a table evenly, given the number of salt digits in its keys.
   */
  public static byte[][] splits(int digits, int regions) {
    long salts = 1L << (4 * digits);
    byte[][] splits = new byte[(int) Math.min(regions, salts) - 1][];
    for (int i = 0; i < splits.length; i++) {
      long salt = (i + 1) * salts / (splits.length + 1);
      splits[i] = HexFormat.of().toHexDigits(salt, digits).getBytes(US_ASCII);
    }
    return splits;
  }
}
