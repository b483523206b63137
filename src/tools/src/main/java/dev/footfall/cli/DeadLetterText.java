package dev.footfall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.pipeline.deadletter.DeadLetters;
import dev.footfall.pipeline.deadletter.StoredDeadLetter;
import dev.footfall.value.ValueJson;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How one dead letter is shown. Nothing in it can steer a terminal. */
final class DeadLetterText {
  private static final int EXCERPT_BYTES = 200;

  private DeadLetterText() {}

  static String plain(StoredDeadLetter letter, DeadLetters.State state) {
    String excerpt = excerpt(letter.copy().value());
    return "%s  %s  (%s)%n  %s%n  %s"
        .formatted(
            letter.position(),
            state.code(),
            Listing.text(Objects.requireNonNullElse(letter.copy().origin(), "")),
            Listing.text(letter.detail()),
            excerpt == null ? "(no value)" : Listing.text(excerpt));
  }

  static String json(StoredDeadLetter letter, DeadLetters.State state) {
    return ValueJson.line(
        json -> {
          json.writeStartObject();
          json.writeStringField("position", letter.position().toString());
          json.writeStringField("place", letter.copy().origin());
          json.writeStringField("reason", letter.reason());
          json.writeStringField("state", state.code());
          json.writeStringField("detail", letter.detail());
          json.writeStringField("excerpt", excerpt(letter.copy().value()));
          json.writeEndObject();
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
