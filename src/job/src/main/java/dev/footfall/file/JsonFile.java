package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.event.RawRecord;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a JSON Lines file, with one record for each line that is not blank. */
final class JsonFile implements FileRecords {
  private final Lines lines;

  JsonFile(Lines lines) throws IOException {
    this.lines = lines;
    Line first = nextLine();
    if (first != null) {
      requireOneObjectPerLine(first);
      lines.unread(List.of(first));
    }
  }

  @Override
  public @Nullable RawRecord next() throws IOException {
    Line line = nextLine();
    return line == null ? null : line.record();
  }

  @Override
  public long bytesRead() throws IOException {
    return lines.bytesRead();
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }

  @Nullable Line nextLine() throws IOException {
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
