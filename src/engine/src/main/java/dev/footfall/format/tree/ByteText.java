package dev.footfall.format.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gives plain bytes a text. Some writers store strings as bytes, so those that are ordinary UTF-8
 * are read as text. The others become {@code \x} and hexadecimal digits, and so does text that
 * starts with {@code \x}, so that no two values get the same text.
 */
public final class ByteText {
  private static final Pattern NOT_TEXT = Pattern.compile("^\\\\x|[\\p{Cntrl}&&[^\\t\\n\\r]]");
  private static final Pattern HEX = Pattern.compile("\\\\x\\p{XDigit}*+");

  private ByteText() {}

  public static String of(byte[] bytes) {
    String text = utf8(bytes, bytes.length);
    return text == null || NOT_TEXT.matcher(text).find()
        ? "\\x" + HexFormat.of().formatHex(bytes)
        : text;
  }

  /** The inverse of {@link #of}. */
  public static byte[] bytes(String text) {
    return text.length() % 2 == 0 && HEX.matcher(text).matches()
        ? HexFormat.of().parseHex(text, 2, text.length())
        : text.getBytes(UTF_8);
  }

  /** Returns the text of the first bytes, or null if they are not UTF-8. */
  public static @Nullable String utf8(byte[] bytes, int length) {
    String text = new String(bytes, 0, length, UTF_8);
    if (text.indexOf('\uFFFD') < 0) {
      return text;
    }
    byte[] again = text.getBytes(UTF_8);
    return Arrays.equals(again, 0, again.length, bytes, 0, length) ? text : null;
  }
}
