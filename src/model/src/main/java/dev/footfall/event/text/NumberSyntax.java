package dev.footfall.event.text;

import dev.footfall.event.BadRecord;
import java.util.regex.Pattern;

/**
 * Says which characters separate the fraction and the thousands in a number that is sent as text.
 */
public enum NumberSyntax {
  /**
   * The default: a decimal point. Commas may mark thousands only if they cannot be decimal commas.
   */
  UNSTATED,
  POINT,
  COMMA,
  /** Like {@link #UNSTATED}, where there is no option with which to state another. */
  FIXED;

  private static final int LONGEST_GROUPED = 80;
  private static final Pattern GROUPED_WITH_POINT =
      Pattern.compile("[-+]?[1-9]\\d{0,2}([, '\\u00a0\\u202f])\\d{3}(\\1\\d{3})*(\\.\\d+)?");
  private static final Pattern WITH_COMMA =
      Pattern.compile(
          "[-+]?(\\d+|[1-9]\\d{0,2}([. '\\u00a0\\u202f])\\d{3}(\\2\\d{3})*)(,\\d+)?([eE][-+]?\\d+)?");
  private static final Pattern ONE_COMMA = Pattern.compile("[-+]?\\d+,\\d+");
  private static final Pattern MARKS = Pattern.compile("[^-+\\d.]");
  private static final Pattern MARKS_WITH_COMMA = Pattern.compile("[^-+\\d,eE]");

  /**
   * Rewrites the number as JSON or SQL would write it. Throws {@link BadRecord} if it is ambiguous
   * or breaks the stated syntax. Other text is returned unchanged, for the caller to reject.
   */
  String plain(String text) {
    if (text.length() > LONGEST_GROUPED) {
      return text;
    }
    return this == COMMA ? fromComma(text) : fromPoint(text);
  }

  private String fromPoint(String text) {
    if (Numbers.isPlain(text)) {
      return text;
    }
    boolean ambiguous = this != POINT && ONE_COMMA.matcher(text).matches();
    if (!ambiguous && GROUPED_WITH_POINT.matcher(text).matches()) {
      return MARKS.matcher(text).replaceAll("");
    } else if (WITH_COMMA.matcher(text).matches()) {
      throw BadRecord.wrongType(
          text,
          this == FIXED
              ? "may have a decimal comma; write a number as in 1250.5"
              : "may have a decimal comma; set '%s' to ',' if so, or to '.' if commas mark thousands"
                  .formatted(EventOptions.DECIMAL_SEPARATOR));
    }
    return text;
  }

  private static String fromComma(String text) {
    if (Numbers.isShortInteger(text)) {
      return text;
    } else if (WITH_COMMA.matcher(text).matches()) {
      return MARKS_WITH_COMMA.matcher(text).replaceAll("").replace(',', '.');
    }
    throw BadRecord.wrongType(
        text, "is not a number with '" + EventOptions.DECIMAL_SEPARATOR + "' = ','");
  }
}
