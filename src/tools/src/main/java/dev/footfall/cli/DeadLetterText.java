package dev.footfall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.pipeline.deadletter.DeadLetters;
import dev.footfall.pipeline.deadletter.StoredDeadLetter;
import dev.footfall.value.ValueJson;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Formats one dead letter as text or JSON. Control characters are escaped, because the record is
 * untrusted input and will be printed to a terminal.
 */
final class DeadLetterText {
  private static final int EXCERPT_BYTES = 200;

  private DeadLetterText() {}

  static String plain(StoredDeadLetter deadLetter, DeadLetters.State state) {
    String excerpt = excerpt(deadLetter.copy().value());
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
          json.writeStringField("excerpt", excerpt(deadLetter.copy().value()));
        });
  }

  private static @Nullable String excerpt(byte @Nullable [] value) {
    if (value == null) {
      return null;
    }
    return value.length <= EXCERPT_BYTES
        ? new String(value, UTF_8)
        : new String(value, 0, EXCERPT_BYTES, UTF_8) + "...";
  }
}
