package dev.footfall.event.text;

import dev.footfall.FootfallException;
import dev.footfall.schema.EventTable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The options for delimited text, under the names that Flink's CSV format gives them.
 *
 * @param table the event table that has the options, or null if they come from the command line
 */
public record CsvOptions(Map<String, String> options, @Nullable String table) {
  public static final String HEADER = "csv.header";
  public static final String DELIMITER = "csv.field-delimiter";
  public static final String QUOTE = "csv.quote-character";
  public static final String NO_QUOTES = "csv.disable-quote-character";
  public static final String ESCAPE = "csv.escape-character";

  /** The options of a file with no table, which must have a header. */
  private static final List<String> FOR_ANY_FILE =
      List.of(DELIMITER, QUOTE, NO_QUOTES, ESCAPE, EventTable.NULL_LITERAL);

  static final List<String> KEYS =
      List.of(HEADER, DELIMITER, QUOTE, NO_QUOTES, ESCAPE, EventTable.NULL_LITERAL);

  public static final CsvOptions DEFAULTS = new CsvOptions(Map.of(), null);

  private static final Pattern UNICODE_ESCAPE = Pattern.compile("\\\\u\\p{XDigit}{4}");
  private static final Pattern MARK = Pattern.compile("[\\p{ASCII}&&[^\\p{Alnum} \\r\\n\\x00]]");

  public static CsvOptions of(EventTable table) {
    return new CsvOptions(table.options(), table.name());
  }

  /**
   * Returns the options that were given with {@code --csv-option}, or throws if one is unusable.
   */
  public static CsvOptions ofCommandLine(Map<String, String> options) {
    CsvOptions given = new CsvOptions(options, null);
    for (String key : options.keySet()) {
      if (!FOR_ANY_FILE.contains(key)) {
        throw given.invalid(key, "use one of " + String.join(", ", FOR_ANY_FILE));
      }
    }
    given.check();
    return given;
  }

  void check() {
    header();
    Optional<Character> delimiter = delimiter();
    if (flag(NO_QUOTES, false) && options.containsKey(QUOTE)) {
      throw invalid(QUOTE, "remove it, or remove '" + NO_QUOTES + "'");
    } else if (delimiter.equals(Optional.of('"'))) {
      throw invalid(DELIMITER, "use a mark other than a double quote");
    }
    for (String key : List.of(QUOTE, ESCAPE)) {
      if (character(key).equals(Optional.of(recordDelimiter()))) {
        throw invalid(key, "use a mark other than the delimiter");
      }
    }
  }

  public boolean header() {
    return flag(HEADER, true);
  }

  public @Nullable String nullLiteral() {
    return options.get(EventTable.NULL_LITERAL);
  }

  public Optional<Character> delimiter() {
    return character(DELIMITER);
  }

  /** Returns the delimiter of records in Kafka, which may differ from that of their file. */
  public char recordDelimiter() {
    return delimiter().orElse(',');
  }

  /** Returns the character that encloses cells, or nothing if cells are never quoted. */
  public Optional<Character> quote() {
    return flag(NO_QUOTES, false) ? Optional.empty() : character(QUOTE).or(() -> Optional.of('"'));
  }

  /** Whether the user has said how cells are quoted, so that it need not be doubted. */
  public boolean statesQuoting() {
    return options.containsKey(QUOTE) || options.containsKey(NO_QUOTES);
  }

  public Optional<Character> escape() {
    return character(ESCAPE).filter(escape -> !quote().equals(Optional.of(escape)));
  }

  /** Tells the user how to set an option, in words that can end a sentence. */
  public String advice(String key, String value) {
    return (table == null ? "add --csv-option '%s=%s'" : "set '%s' = '%s'").formatted(key, value);
  }

  private boolean flag(String key, boolean unset) {
    return switch (options.getOrDefault(key, String.valueOf(unset)).toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw invalid(key, "use 'true' or 'false'");
    };
  }

  private Optional<Character> character(String key) {
    String written = options.get(key);
    if (written == null) {
      return Optional.empty();
    }
    String text =
        UNICODE_ESCAPE.matcher(written).matches()
            ? Character.toString(Integer.parseInt(written.substring(2), 16))
            : written.replace("\\t", "\t").replace("\\\\", "\\");
    if (!MARK.matcher(text).matches()) {
      throw invalid(
          key,
          "use one punctuation mark such as ';', '\\t' for a tab, or a code such as '\\u0001'");
    }
    return Optional.of(text.charAt(0));
  }

  private FootfallException invalid(String key, String advice) {
    return new FootfallException(
        "%s cannot have '%s' = '%s': %s."
            .formatted(
                table == null ? "--csv-option" : "Table " + table, key, options.get(key), advice));
  }
}
