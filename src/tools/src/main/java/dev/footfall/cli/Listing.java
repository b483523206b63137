package dev.footfall.cli;

import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How the read commands show stored data. */
final class Listing {
  private static final int LINES_PER_FLUSH = 256;

  private Listing() {}

  /** Prints the lines until they end or nobody reads them, closes them, and returns their count. */
  static long print(Stream<String> lines, PrintWriter out) {
    AtomicLong count = new AtomicLong();
    try (lines) {
      lines
          .takeWhile(line -> count.get() % LINES_PER_FLUSH != 0 || !out.checkError())
          .forEach(
              line -> {
                out.print(line + System.lineSeparator());
                count.incrementAndGet();
              });
    } finally {
      out.flush();
    }
    return count.get();
  }

  /** A user's text as it is, or as a JSON string if it could be misread or steer a terminal. */
  static String text(String text) {
    String quoted = ValueJson.format(ValueType.STRING, text);
    String spelledOut = text.replace("\\", "\\\\").replace("\"", "\\\"");
    boolean harmless = quoted.length() == spelledOut.length() + 2;
    return harmless && !text.isEmpty() && !text.startsWith("\"") ? text : quoted;
  }

  static String time(long instant, ZoneId zone) {
    return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
        Instant.ofEpochMilli(instant).atZone(zone));
  }

  static String value(ValueType type, @Nullable Object value) {
    if (value == null) {
      return "NULL";
    }
    return type.scalar() ? text(ValueText.format(value)) : ValueJson.format(type, value);
  }
}
