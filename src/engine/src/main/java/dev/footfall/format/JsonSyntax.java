package dev.footfall.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Limits;
import dev.footfall.event.Reason;
import dev.footfall.format.tree.Coercion;
import dev.footfall.format.tree.Trees;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Configures the parser for JSON records, and turns its errors into rejections. */
public final class JsonSyntax {
  public static final JsonFactory PARSERS =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limits.NESTING)
                  .maxNumberLength(Limits.NUMBER_LENGTH)
                  .maxNameLength(Limits.RECORD_BYTES)
                  .build())
          .build();

  private static final Pattern STRING_OR_BARE_WORD =
      Pattern.compile("\"[^\"\\\\]*+(?:\\\\.[^\"\\\\]*+)*+\"|(NaN|[-+]?(?:Infinity|INF))");

  private JsonSyntax() {}

  /**
   * Returns a JSON value without the bare words that Python writes for floats, so that any parser
   * can read it. {@code NaN} becomes null, and an infinity becomes a string.
   */
  public static String standard(String json) {
    if (!json.contains("NaN") && !json.contains("Infinity") && !json.contains("INF")) {
      return json;
    }
    return STRING_OR_BARE_WORD
        .matcher(json)
        .replaceAll(
            match ->
                match.group(1) == null ? "$0" : match.group().equals("NaN") ? "null" : "\"$0\"");
  }

  /** Returns the tree of a text that is one JSON object, or throws {@link BadRecord}. */
  static Map<String, @Nullable Object> object(byte[] text) {
    try (JsonValues json = new JsonValues(text)) {
      if (json.parser().nextToken() != JsonToken.START_OBJECT) {
        throw new BadRecord(Reason.MALFORMED, "not a JSON object");
      }
      Object tree = Objects.requireNonNull(Trees.read(json.parser()));
      json.requireEnd();
      return Coercion.object(tree);
    } catch (IOException e) {
      throw explain(e);
    }
  }

  /** Returns the tree of a text that is one JSON value, or throws {@link BadRecord}. */
  public static @Nullable Object value(byte[] text) {
    try (JsonValues json = new JsonValues(text)) {
      if (json.parser().nextToken() == null) {
        throw new BadRecord(Reason.MALFORMED, "not JSON: it is empty");
      }
      Object tree = Trees.read(json.parser());
      json.requireEnd();
      return tree;
    } catch (IOException e) {
      throw explain(e);
    }
  }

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
    // Cut off the advice about Jackson's own settings, which users cannot change.
    return new BadRecord(
        Reason.MALFORMED,
        "not JSON: "
            + cause.replaceFirst("(?s)(: enable `| \\(for \\w+ starting| \\(not rec).*", ""));
  }
}
