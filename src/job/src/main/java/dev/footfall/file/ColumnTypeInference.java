package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.BitSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Infers the type of one column of an {@link InputTable}: the narrowest type that can hold all of
 * the column's cells.
 */
final class ColumnTypeInference {
  /**
   * Digits after a leading zero or a plus sign are a code, such as a phone number, that a numeric
   * type would change.
   */
  private static final Pattern INTEGER = Pattern.compile("0|-?[1-9]\\d{0,17}");

  private static final Pattern FRACTION =
      Pattern.compile(
          "-?(0|[1-9]\\d{0,14})?(\\.\\d+([eE][-+]?\\d{1,3})?|(?<=\\d)[eE][-+]\\d{1,3})");
  private static final Pattern BOOLEAN_TEXT = Pattern.compile("(?i)true|false");

  /**
   * How R, pandas, Spark and Hive write a missing number. In a STRING column these are ordinary
   * values.
   */
  static final Set<String> MISSING =
      Set.of("NA", "N/A", "NaN", "nan", "NaT", "<NA>", "null", "NULL", "\\N");

  /** No DOUBLE needs more digits than this to be written without an exponent. */
  private static final int DOUBLE_DIGITS = 17;

  /** A DOUBLE keeps any number with this many digits. */
  private static final int SAFE_DOUBLE_DIGITS = 15;

  private static final int MAX_DECIMAL_DIGITS = 38;

  private final String name;
  private @Nullable ValueType type;
  private long numbers;
  private long texts;
  private @Nullable String firstText;

  // What the numbers in text files were like.
  private boolean beyondDouble;
  private boolean zeroAtEnd;
  private final BitSet fractionLengths = new BitSet();
  private boolean allWhole = true;

  /** The place of the first point that may mark thousands, and whether any other cannot. */
  private @Nullable String firstDotted;

  private boolean decimalPoint;

  ColumnTypeInference(String name) {
    this.name = name;
  }

  ValueType type() {
    return type == null || mayMarkThousands() ? ValueType.STRING : type;
  }

  /**
   * Returns the type that keeps all that the cells say. Some cells only look like numbers: an id
   * with more digits than a DOUBLE has, or the version 1.10 beside 1.9. A program that pads numbers
   * with zeros gives them all one length.
   */
  ValueType losslessType() {
    boolean lossy = beyondDouble || (zeroAtEnd && fractionLengths.cardinality() > 1);
    return lossy && type().equals(ValueType.DOUBLE) ? ValueType.STRING : type();
  }

  /** Whether some of the cells come from a text file. */
  boolean isFromText() {
    return numbers + texts > 0;
  }

  /** Whether the cells are whole numbers of which some are written like {@code 7.0}. */
  boolean isFloatSpelled() {
    return type().equals(ValueType.DOUBLE) && allWhole && !fractionLengths.isEmpty();
  }

  Optional<String> strayText() {
    return Optional.ofNullable(
        mayMarkThousands() ? firstDotted : numbers > texts ? firstText : null);
  }

  private boolean mayMarkThousands() {
    return firstDotted != null && texts == 0 && !decimalPoint;
  }

  /** Widens the type to hold another. Throws if the types have no wider one. */
  void declared(ValueType other) {
    ValueType own = type;
    if (own == null || own.equals(other)) {
      type = other;
    } else if (!own.scalar() || !other.scalar()) {
      throw new FootfallException(
          "The column %s is %s in one file, and %s in another.".formatted(name, own, other));
    } else if (own.kind() == other.kind() && own.kind() == ValueType.Kind.DECIMAL) {
      int scale = Math.max(own.scale(), other.scale());
      int whole = Math.max(own.precision() - own.scale(), other.precision() - other.scale());
      type =
          whole + scale > MAX_DECIMAL_DIGITS
              ? ValueType.STRING
              : ValueType.decimal(whole + scale, scale);
    } else if (own.kind() == other.kind()) {
      type = own.precision() > other.precision() ? own : other;
    } else if (own.numeric() && other.numeric()) {
      type = own.integral() && other.integral() ? ValueType.BIGINT : ValueType.DOUBLE;
    } else {
      type = ValueType.STRING;
    }
  }

  void json(@Nullable Object cell, String location) {
    if (cell instanceof JsonText json && json.isNumber()) {
      boolean whole = json.text().matches("-?\\d+");
      if (whole && new BigInteger(json.text()).bitLength() >= Long.SIZE) {
        observe(ValueType.STRING, location);
      } else {
        observeNumber(json.text(), whole, location);
      }
      // The number 7.0 is the id 7, whatever the other cells are.
      allWhole = false;
    } else if (cell != null) {
      boolean flag = cell instanceof JsonText json && json.isBoolean();
      observe(flag ? ValueType.BOOLEAN : ValueType.STRING, location);
    }
  }

  void csv(@Nullable Object raw, String location) {
    String cell = Objects.toString(raw, "NULL");
    if (MISSING.contains(cell)) {
      return;
    }
    if (INTEGER.matcher(cell).matches()) {
      observeNumber(cell, true, location);
    } else if (raw instanceof TextTables.DecimalComma || FRACTION.matcher(cell).matches()) {
      observeNumber(cell.replace(',', '.'), false, location);
      decimalPoint |= raw instanceof String;
      if (raw instanceof TextTables.Dotted && firstDotted == null) {
        firstDotted = location;
      }
    } else {
      observe(
          BOOLEAN_TEXT.matcher(cell).matches() ? ValueType.BOOLEAN : ValueType.STRING, location);
    }
  }

  /** Converts a cell to the type that was inferred for its column. */
  static @Nullable Object convert(ValueType type, @Nullable Object cell) {
    if (cell == null) {
      return null;
    } else if (type.equals(ValueType.STRING)) {
      return ValueText.format(cell);
    } else if (cell instanceof String
        || cell instanceof JsonText
        || cell instanceof TextTables.Dotted
        || cell instanceof TextTables.DecimalComma) {
      String text = cell.toString();
      return MISSING.contains(text) ? null : ValueText.parse(type, text.replace(',', '.'));
    }
    return switch (type.kind()) {
      case BIGINT -> ((Number) cell).longValue();
      case DOUBLE -> Double.valueOf(cell.toString());
      case DECIMAL -> ((BigDecimal) cell).setScale(type.scale());
      default -> cell;
    };
  }

  private void observeNumber(String text, boolean integer, String location) {
    observe(integer ? ValueType.BIGINT : ValueType.DOUBLE, location);
    int point = text.indexOf('.');
    boolean exponent = StringUtils.containsAny(text, 'e', 'E');
    if (point >= 0 && !exponent) {
      fractionLengths.set(text.length() - point);
      zeroAtEnd |= text.endsWith("0") && !text.endsWith(".0");
    }
    allWhole &= integer || text.endsWith(".0");
    if (text.length() > SAFE_DOUBLE_DIGITS && !beyondDouble) {
      beyondDouble = !fitsDouble(text, exponent);
    }
  }

  private static boolean fitsDouble(String text, boolean exponent) {
    double value = Double.parseDouble(text);
    if (!Double.isFinite(value) || value == 0) {
      return Double.isFinite(value);
    }
    BigDecimal written = new BigDecimal(text).stripTrailingZeros();
    BigDecimal exact = new BigDecimal(value).round(new MathContext(written.precision()));
    return BigDecimal.valueOf(value).compareTo(written) == 0
        || ((exponent || written.precision() <= DOUBLE_DIGITS) && exact.compareTo(written) == 0);
  }

  private void observe(ValueType cell, String location) {
    declared(cell);
    if (cell.numeric()) {
      numbers++;
    } else if (texts++ == 0) {
      firstText = location;
    }
  }
}
