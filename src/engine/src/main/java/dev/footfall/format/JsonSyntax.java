package dev.footfall.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Limits;
import dev.footfall.event.Reason;
import java.io.IOException;

/** The JSON that records may hold, and what to say of the rest. */
public final class JsonSyntax {
  public static final JsonFactory PARSERS =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limits.NESTING)
                  .maxNumberLength(Limits.NUMBER_LENGTH)
                  .maxNameLength(Limits.RECORD_BYTES)
                  .build())
          .build();

  private JsonSyntax() {}

  static BadRecord explain(IOException failure) {
    if (failure instanceof StreamConstraintsException) {
      return new BadRecord(
          Reason.TOO_LARGE,
          "the JSON nests deeper than %s levels, or has a number longer than %s characters"
              .formatted(Limits.NESTING, Limits.NUMBER_LENGTH));
    } else if (failure instanceof JsonEOFException) {
      return new BadRecord(Reason.MALFORMED, "the JSON is cut short");
    }
    String cause =
        failure instanceof JsonProcessingException json
            ? json.getOriginalMessage()
            : failure.toString();
    // What follows these marks is advice on Jackson's own settings.
    return new BadRecord(
        Reason.MALFORMED,
        "not JSON: "
            + cause.replaceFirst("(?s)(: enable `| \\(for \\w+ starting| \\(not rec).*", ""));
  }
}
