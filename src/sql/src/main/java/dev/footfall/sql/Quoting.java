package dev.footfall.sql;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.flink.sql.parser.impl.FlinkSqlParserImpl;

/** Writes users' text into a definitions file, so that the parser reads it back as text. */
public final class Quoting {
  private static final Set<String> KEYWORDS =
      Set.copyOf(
          SqlParser.create("", SqlParser.config().withParserFactory(FlinkSqlParserImpl.FACTORY))
              .getMetadata()
              .getTokens());

  private static final Pattern PLAIN = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  /** The characters that end a line, control a terminal, or reorder or hide text. */
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}\\p{Cf}&&[\\x{0}-\\x{FFFF}]]");

  private Quoting() {}

  public static boolean isPrintable(String text) {
    return !UNPRINTABLE.matcher(text).find();
  }

  /** Returns a printable name as an identifier, in backticks unless it is plain and no keyword. */
  public static String name(String name) {
    boolean plain =
        PLAIN.matcher(name).matches() && !KEYWORDS.contains(name.toUpperCase(Locale.ROOT));
    return plain ? name : SqlText.name(name);
  }

  /** Returns a string literal of one line. */
  public static String literal(String text) {
    return isPrintable(text)
        ? SqlText.literal(text)
        : "U&" + SqlText.literal(printable(text.replace("\\", "\\\\")));
  }

  /** Replaces each unprintable character with its code, for a comment or a message. */
  public static String printable(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(found -> "\\\\%04X".formatted((int) found.group().charAt(0)));
  }
}
