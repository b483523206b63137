package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes Debezium's placeholder for a large value that PostgreSQL left out of its log because
 * it did not change. The placeholder takes the form of the column's type.
 */
final class UnchangedValues {
  static final String PLACEHOLDER = "__debezium_unavailable_value";

  private static final byte[] BYTES = PLACEHOLDER.getBytes(UTF_8);
  private static final Set<String> TEXTS =
      Set.of(
          PLACEHOLDER,
          Base64.getEncoder().encodeToString(BYTES),
          HexFormat.of().formatHex(BYTES),
          UUID.nameUUIDFromBytes(BYTES).toString(),
          "{\"" + PLACEHOLDER + "\":\"" + PLACEHOLDER + "\"}");
  private static final int LONGEST = TEXTS.stream().mapToInt(String::length).max().orElseThrow();

  private UnchangedValues() {}

  /** This is the per-event path. */
  static boolean is(@Nullable Object tree) {
    if (tree instanceof String text) {
      return text.length() >= BYTES.length && text.length() <= LONGEST && TEXTS.contains(text);
    } else if (tree instanceof List<?> elements) {
      return elements.size() == 1 ? is(elements.get(0)) : holdsBytes(elements);
    }
    return tree instanceof Map<?, ?> entries && entries.containsKey(PLACEHOLDER);
  }

  /** Whether a source is a row's field, or lies inside it. */
  static boolean reads(String source, String field) {
    return (source + ".").regionMatches(true, 0, field + ".", 0, field.length() + 1);
  }

  private static boolean holdsBytes(List<?> elements) {
    return elements.size() == BYTES.length
        && IntStream.range(0, BYTES.length)
            .allMatch(i -> String.valueOf(elements.get(i)).equals(Byte.toString(BYTES[i])));
  }
}
