package dev.footfall.file;

import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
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
  static final Set<String> MISSING = Set.of("NA", "N/A", "NaN", "nan", "null", "NULL", "\\N");

  private @Nullable ValueType type;
  private long numbers;
  private long texts;
  private @Nullable String firstText;

  ValueType type() {
    return type == null ? ValueType.STRING : type;
  }

  Optional<String> strayText() {
    return Optional.ofNullable(numbers > texts ? firstText : null);
  }

  void declared(ValueType other) {
    if (type == null || type.equals(other)) {
      type = other;
    } else if (type.numeric() && other.numeric()) {
      type = type.integral() && other.integral() ? ValueType.BIGINT : ValueType.DOUBLE;
    } else {
      type = ValueType.STRING;
    }
  }

  void json(@Nullable Object cell, String location) {
    if (cell instanceof Number) {
      observe(cell instanceof Long ? ValueType.BIGINT : ValueType.DOUBLE, location);
    } else if (cell != null) {
      observe(cell instanceof Boolean ? ValueType.BOOLEAN : ValueType.STRING, location);
    }
  }

  void csv(@Nullable Object raw, String location) {
    String cell = Objects.toString(raw, "NULL");
    if (MISSING.contains(cell)) {
      return;
    }
    if (INTEGER.matcher(cell).matches()) {
      observe(ValueType.BIGINT, location);
    } else if (raw instanceof TextTables.DecimalComma || FRACTION.matcher(cell).matches()) {
      observe(ValueType.DOUBLE, location);
    } else {
      observe(
          BOOLEAN_TEXT.matcher(cell).matches() ? ValueType.BOOLEAN : ValueType.STRING, location);
    }
  }

  /** Converts a cell to the type that was inferred for its column. */
  static @Nullable Object convert(ValueType type, @Nullable Object cell) {
    if (cell == null) {
      return null;
    } else if (cell instanceof String text && !type.equals(ValueType.STRING)) {
      return MISSING.contains(text) ? null : ValueText.parse(type, text);
    }
    return switch (type.kind()) {
      case STRING -> ValueText.format(cell);
      case BIGINT -> ((Number) cell).longValue();
      case DOUBLE ->
          cell instanceof TextTables.DecimalComma comma
              ? comma.number()
              : ((Number) cell).doubleValue();
      default -> cell;
    };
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
