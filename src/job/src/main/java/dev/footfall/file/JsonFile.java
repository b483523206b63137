package dev.footfall.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.RawRecord;
import dev.footfall.format.JsonSyntax;
import dev.footfall.format.avro.AvroJsonRows;
import dev.footfall.format.tree.Trees;
import dev.footfall.value.ValueJson;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a JSON Lines file, with one record for each line that is not blank. */
final class JsonFile implements FileRecords {
  private static final Pattern FIRST_FIELD = Pattern.compile("\\s*\\{\\s*(?=\")");

  private static final Pattern ENVELOPE =
      Pattern.compile("\\s*\\{\\s*\"schema\"\\s*:\\s*\\{\\s*\"type\"\\s*:\\s*\"struct\"");

  private final Lines lines;
  private final @Nullable AvroJsonRows avro;

  /** The fields that are added to each record, each followed by a comma. */
  private final String added;

  JsonFile(Lines lines, Map<String, @Nullable String> fields) throws IOException {
    this(lines, fields, null);
  }

  /** Opens a file whose records get the given fields, unless they have them already. */
  JsonFile(Lines lines, Map<String, @Nullable String> fields, @Nullable AvroJsonRows avro)
      throws IOException {
    this.lines = lines;
    this.avro = avro;
    String object =
        ValueJson.object(
            json -> {
              for (Map.Entry<String, @Nullable String> field : fields.entrySet()) {
                json.writeStringField(field.getKey(), field.getValue());
              }
            });
    added = fields.isEmpty() ? "" : Line.bytes(object.substring(1, object.length() - 1) + ",");
    Line first = nextFilled();
    if (first != null) {
      requireOneObjectPerLine(first);
      lines.unread(List.of(first));
    }
  }

  @Override
  public @Nullable RawRecord next() throws IOException {
    Line line = nextLine();
    return line == null ? null : withAdded(line).record();
  }

  /** Puts the fields first, because the decoder takes the last of two fields with one name. */
  private Line withAdded(Line line) {
    Matcher start = added.isEmpty() ? null : FIRST_FIELD.matcher(line.bytes());
    // Kafka Connect's envelope is known by its having no other fields.
    return start != null && start.lookingAt() && !ENVELOPE.matcher(line.bytes()).lookingAt()
        ? line.with("{" + added + line.bytes().substring(start.end()))
        : line;
  }

  @Override
  public long bytesRead() throws IOException {
    return lines.bytesRead();
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }

  /** Returns the next line that is not blank, as plain JSON if it is in Avro's JSON encoding. */
  @Nullable Line nextLine() throws IOException {
    Line line = nextFilled();
    if (line == null || avro == null || (!avro.isEncoded() && line.bytes().lastIndexOf('{') <= 0)) {
      return line;
    }
    try {
      if (JsonSyntax.value(line.bytes().getBytes(ISO_8859_1)) instanceof Map<?, ?> row) {
        Object plain = avro.plain(row);
        return avro.isEncoded() ? line.with(Line.bytes(Trees.json(plain))) : line;
      }
    } catch (BadRecord ignored) {
      // The decoder rejects the line.
    }
    return line;
  }

  private @Nullable Line nextFilled() throws IOException {
    Line line = lines.next();
    while (line != null && line.blank()) {
      line = lines.next();
    }
    return line;
  }

  private static void requireOneObjectPerLine(Line first) {
    String text = first.bytes().strip();
    boolean array = text.matches("(?s)\\[\\s*(\\{.*)?");
    if (array || text.equals("{")) {
      throw new FootfallException(
          "%s holds %s, and needs one JSON object a line. `jq -c '%s'` converts it."
              .formatted(
                  first.file(), array ? "a JSON array" : "indented JSON", array ? ".[]" : "."));
    }
  }
}
