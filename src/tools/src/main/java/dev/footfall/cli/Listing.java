package dev.footfall.cli;

import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Formats and prints stored data for the commands that read it. */
final class Listing {
  private static final int LINES_PER_FLUSH = 256;

  private Listing() {}

  /**
   * Prints the lines until they end or the output is closed, as by {@code head}. Closes the stream,
   * and returns the number of lines printed.
   */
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

  /**
   * Returns untrusted text in a form that is safe to print. Text that is empty, starts with a
   * quote, or has characters that could control a terminal becomes a JSON string. Other text is
   * unchanged.
   */
  static String text(String text) {
    String quoted = ValueJson.format(ValueType.STRING, text);
    String quotesEscaped = text.replace("\\", "\\\\").replace("\"", "\\\"");
    boolean harmless = quoted.length() == quotesEscaped.length() + 2;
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

  /** Prints rows of cells in aligned columns, indented. */
  static void printTable(List<List<String>> rows, PrintWriter out) {
    int[] widths =
        IntStream.range(0, rows.get(0).size())
            .map(i -> rows.stream().mapToInt(row -> row.get(i).length()).max().orElseThrow())
            .toArray();
    for (List<String> row : rows) {
      out.println(
          IntStream.range(0, widths.length)
              .mapToObj(i -> "  " + StringUtils.rightPad(row.get(i), widths[i]))
              .collect(Collectors.joining())
              .stripTrailing());
    }
  }
}
