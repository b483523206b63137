package dev.footfall.event.text;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Limits;
import dev.footfall.event.Reason;
import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Pattern;

/**
 * Converts numbers in plain notation (see {@link #isPlain}) to values of SQL types. A number's size
 * is checked from its digits and exponent before any arithmetic, so {@code 1e999999999} costs no
 * more than {@code 1}.
 */
public final class Numbers {
  private static final int SAFE_LONG_DIGITS = 18;

  /**
   * The digits that a spreadsheet keeps of a long number when it saves it as {@code 1.51154E+12}.
   */
  private static final int SPREADSHEET_DIGITS = 6;

  private static final int SPREADSHEET_SHORTENS_FROM = 12;
  private static final Pattern SHORTENED =
      Pattern.compile("-?[1-9]([.,]\\d{1,5})?[eE]\\+(1[1-9]|[2-9]\\d)");

  /** How programs write a large DOUBLE. */
  private static final Pattern LARGE_DOUBLE =
      Pattern.compile("-?[1-9](\\.\\d{1,17}[eE]\\+?\\d\\d|\\d{15}\\.0)");

  private static final int DOUBLE_DIGITS = 15;

  private Numbers() {}

  static Object read(String text, ValueType type) {
    if (type.integral()) {
      return integer(isShortInteger(text) ? Long.parseLong(text) : whole(text, type), type);
    }
    return type.floating() ? floating(text, type) : decimal(text, type);
  }

  static Object integer(long value, ValueType type) {
    Number narrowed =
        switch (type.kind()) {
          case TINYINT -> Byte.valueOf((byte) value);
          case SMALLINT -> Short.valueOf((short) value);
          case INT -> Integer.valueOf((int) value);
          default -> Long.valueOf(value);
        };
    if (narrowed.longValue() != value) {
      throw overflow(Long.toString(value), type);
    }
    return narrowed;
  }

  /** Parses a number whose every digit matters, such as an id or a time. */
  static BigDecimal exact(String text) {
    BigDecimal number = parse(text);
    if (number.precision() <= SPREADSHEET_DIGITS
        && wholeDigits(number) >= SPREADSHEET_SHORTENS_FROM
        && text.contains("E+")) {
      throw lostDigits(text);
    }
    return number;
  }

  /** Rejects an id that has been shortened, because many ids shorten to the same text. */
  public static void requireAllDigits(String id) {
    if (isShortened(id)) {
      throw lostDigits(id);
    }
  }

  /** Rejects an id that was stored as a float too small to hold all its digits. */
  public static void requireAllDigits(Number id) {
    if (!isExact(id)) {
      throw lostDigits(id.toString());
    }
  }

  /** Whether the number's type holds every whole number of its size. */
  public static boolean isExact(Number number) {
    double size = Math.abs(number.doubleValue());
    return !((number instanceof Float && size > 0x1p24)
        || (number instanceof Double && size > 0x1p53));
  }

  private static boolean isShortened(String number) {
    return (number.indexOf('+') > 0 && SHORTENED.matcher(number).matches()) || isRounded(number);
  }

  private static boolean isRounded(String number) {
    return number.indexOf('.') > 0
        && LARGE_DOUBLE.matcher(number).matches()
        && !isExact(Double.valueOf(number));
  }

  /**
   * Returns the text that a STRING column holds for a number. A whole number loses its fraction and
   * exponent, because producers such as pandas write the id 31 as {@code 31.0}. Any other number
   * keeps its digits as written.
   */
  public static String asText(String number) {
    if (isShortInteger(number) || !isPlain(number) || number.length() > Limits.NUMBER_LENGTH) {
      return number;
    }
    try {
      BigDecimal value = new BigDecimal(number).stripTrailingZeros();
      boolean mayLackDigits =
          isShortened(number) || (number.matches(".*[eE].*") && !isExact(value.doubleValue()));
      return value.scale() > 0 || mayLackDigits ? number : value.toPlainString();
    } catch (NumberFormatException | ArithmeticException hugeExponent) {
      return number;
    }
  }

  private static BadRecord lostDigits(String text) {
    return BadRecord.wrongType(
        text,
        "has lost digits, as in a spreadsheet or a column of floats; save the column as text or with all digits");
  }

  /**
   * Returns the number of digits before the point. For a number below 1, returns the negated number
   * of zeros directly after the point.
   */
  static long wholeDigits(BigDecimal number) {
    return (long) number.precision() - number.scale();
  }

  /** Whether the text is digits alone, and too few of them to overflow a long. */
  static boolean isShortInteger(String text) {
    return !text.isEmpty()
        && text.length() <= SAFE_LONG_DIGITS
        && afterDigits(text, 0) == text.length();
  }

  /** Whether the text is digits with at most a sign, a point and an exponent. */
  static boolean isPlain(String text) {
    int start = afterSign(text, 0);
    int at = afterDigits(text, start);
    int digits = at - start;
    if (at < text.length() && text.charAt(at) == '.') {
      at = afterDigits(text, at + 1);
      digits = at - start - 1;
    }
    if (at < text.length() && (text.charAt(at) == 'e' || text.charAt(at) == 'E')) {
      int exponent = afterSign(text, at + 1);
      return digits > 0 && exponent < text.length() && afterDigits(text, exponent) == text.length();
    }
    return digits > 0 && at == text.length();
  }

  private static long whole(String text, ValueType type) {
    BigDecimal number = exact(text);
    if (number.precision() >= DOUBLE_DIGITS && isRounded(text)) {
      throw lostDigits(text);
    } else if (wholeDigits(number) > SAFE_LONG_DIGITS + 1) {
      throw overflow(text, type);
    } else if (number.stripTrailingZeros().scale() > 0) {
      throw BadRecord.wrongType(text, "is not a whole number, as " + type + " needs");
    }
    try {
      return number.longValueExact();
    } catch (ArithmeticException e) {
      throw overflow(text, type);
    }
  }

  private static Object floating(String text, ValueType type) {
    requirePlain(text);
    Number value;
    if (type.kind() == ValueType.Kind.FLOAT) {
      value = NumberInput.parseFloat(text, true);
    } else {
      value = NumberInput.parseDouble(text, true);
    }
    if (Double.isInfinite(value.doubleValue())) {
      throw overflow(text, type);
    }
    return value;
  }

  private static BigDecimal decimal(String text, ValueType type) {
    BigDecimal number = parse(text);
    if (wholeDigits(number) < -type.scale() || number.signum() == 0) {
      return BigDecimal.valueOf(0, type.scale());
    } else if (wholeDigits(number) <= type.precision()) {
      BigDecimal rounded = number.setScale(type.scale(), RoundingMode.HALF_UP);
      if (rounded.precision() <= type.precision()) {
        return rounded;
      }
    }
    throw overflow(text, type);
  }

  private static BigDecimal parse(String text) {
    requirePlain(text);
    try {
      BigDecimal number = new BigDecimal(text);
      return number.signum() == 0 ? BigDecimal.ZERO : number;
    } catch (NumberFormatException e) {
      throw BadRecord.wrongType(text, "has an exponent that is out of range");
    }
  }

  private static void requirePlain(String text) {
    if (!isPlain(text)) {
      throw BadRecord.wrongType(text, "is not a number");
    } else if (text.length() > Limits.NUMBER_LENGTH) {
      throw new BadRecord(
          Reason.TOO_LARGE, "the number is longer than " + Limits.NUMBER_LENGTH + " characters");
    }
  }

  private static BadRecord overflow(String text, ValueType type) {
    return BadRecord.wrongType(text, "does not fit " + type);
  }

  private static int afterSign(String text, int at) {
    return at < text.length() && (text.charAt(at) == '-' || text.charAt(at) == '+') ? at + 1 : at;
  }

  private static int afterDigits(String text, int from) {
    int at = from;
    while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
      at++;
    }
    return at;
  }
}
