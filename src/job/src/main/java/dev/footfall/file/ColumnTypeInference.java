package dev.footfall.file;

import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the narrowest type that holds all of a column's cells. */
final class ColumnTypeInference {
  /** A leading zero or a plus sign marks a code, which a number would not give back. */
  private static final Pattern WHOLE = Pattern.compile("0|-?[1-9]\\d{0,17}");

  private static final Pattern FRACTION =
      Pattern.compile(
          "-?(0|[1-9]\\d{0,14})?(\\.\\d+([eE][-+]?\\d{1,3})?|(?<=\\d)[eE][-+]\\d{1,3})");
  private static final Pattern TRUTH = Pattern.compile("(?i)true|false");

  /** How R, pandas, Spark and Hive write a missing number. In a column of text they are text. */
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

  void json(@Nullable Object cell, String place) {
    if (cell instanceof Number) {
      met(cell instanceof Long ? ValueType.BIGINT : ValueType.DOUBLE, place);
    } else if (cell != null) {
      met(cell instanceof Boolean ? ValueType.BOOLEAN : ValueType.STRING, place);
    }
  }

  void csv(@Nullable Object raw, String place) {
    String cell = Objects.toString(raw, "NULL");
    if (MISSING.contains(cell)) {
      return;
    }
    if (WHOLE.matcher(cell).matches()) {
      met(ValueType.BIGINT, place);
    } else if (raw instanceof TextTables.DecimalComma || FRACTION.matcher(cell).matches()) {
      met(ValueType.DOUBLE, place);
    } else {
      met(TRUTH.matcher(cell).matches() ? ValueType.BOOLEAN : ValueType.STRING, place);
    }
  }

  /** For a type that was found for the cell's column. */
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

  private void met(ValueType cell, String place) {
    declared(cell);
    if (cell.numeric()) {
      numbers++;
    } else if (texts++ == 0) {
      firstText = place;
    }
  }
}
