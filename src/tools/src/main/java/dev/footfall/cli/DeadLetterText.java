package dev.footfall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.pipeline.deadletter.DeadLetters;
import dev.footfall.pipeline.deadletter.StoredDeadLetter;
import dev.footfall.value.ValueJson;
import java.util.HexFormat;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Formats one dead letter as text or JSON. Control characters are escaped, because the record is
 * untrusted input and will be printed to a terminal.
 */
final class DeadLetterText {
  private static final int EXCERPT_BYTES = 200;

  private DeadLetterText() {}

  static String plain(StoredDeadLetter deadLetter, DeadLetters.State state) {
    String excerpt = excerpt(deadLetter);
    return "%s  %s  (%s)%n  %s%n  %s"
        .formatted(
            deadLetter.position(),
            state.code(),
            Listing.text(Objects.requireNonNullElse(deadLetter.copy().origin(), "")),
            Listing.text(deadLetter.detail()),
            excerpt == null ? "(no value)" : Listing.text(excerpt));
  }

  static String json(String table, StoredDeadLetter deadLetter, DeadLetters.State state) {
    return ValueJson.object(
        json -> {
          json.writeStringField("table", table);
          json.writeStringField("position", deadLetter.position().toString());
          json.writeStringField("place", deadLetter.copy().origin());
          json.writeStringField("reason", deadLetter.reason());
          json.writeStringField("state", state.code());
          json.writeStringField("detail", deadLetter.detail());
          json.writeStringField("excerpt", excerpt(deadLetter));
        });
  }

  /** Shows a binary record as JSON if it could be read, and otherwise in hexadecimal. */
  private static @Nullable String excerpt(StoredDeadLetter deadLetter) {
    String json = deadLetter.json();
    byte[] value = json == null ? deadLetter.copy().value() : json.getBytes(UTF_8);
    if (value == null) {
      return null;
    } else if (isBinary(value)) {
      int shown = Math.min(value.length, EXCERPT_BYTES / 2);
      return "\\x"
          + HexFormat.of().formatHex(value, 0, shown)
          + (shown < value.length ? "..." : "");
    }
    return value.length <= EXCERPT_BYTES
        ? new String(value, UTF_8)
        : new String(value, 0, EXCERPT_BYTES, UTF_8) + "...";
  }

  /** Text has none of the lowest bytes, except Hive's delimiter. Lengths and tags have many. */
  private static boolean isBinary(byte[] value) {
    return IntStream.range(0, value.length)
        .anyMatch(i -> value[i] == 0 || (value[i] > 1 && value[i] < '\t'));
  }
}
