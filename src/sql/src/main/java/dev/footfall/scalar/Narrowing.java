package dev.footfall.scalar;

import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Converts the numbers in a value to the whole number and DECIMAL types at the same places in
 * {@code type}, and fails if one does not fit. As in Flink, a whole number drops the fraction and a
 * DECIMAL rounds it.
 *
 * @param lenient whether a failure gives NULL instead of throwing
 */
public record Narrowing(ValueType type, boolean lenient) implements Operation {

  @Override
  public @Nullable Object apply(Object[] arguments) {
    try {
      return to(type, arguments[0]);
    } catch (ArithmeticException tooLarge) {
      if (lenient) {
        return null;
      }
      throw tooLarge;
    }
  }

  /** Converts a value. Throws ArithmeticException if it does not fit. */
  public static @Nullable Object to(ValueType type, @Nullable Object value) {
    if (value instanceof Number number && !type.floating()) {
      return type.integral() ? whole(type, number) : decimal(type, number);
    } else if (value instanceof List<?> items) {
      List<@Nullable Object> narrowed = new ArrayList<>(items.size());
      for (Object item : items) {
        narrowed.add(to(type.child(type.kind() == ValueType.Kind.ROW ? narrowed.size() : 0), item));
      }
      return narrowed;
    } else if (value instanceof Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> narrowed = new LinkedHashMap<>();
      map.forEach((key, item) -> narrowed.put(to(type.child(0), key), to(type.child(1), item)));
      return narrowed;
    }
    return value;
  }

  private static Object whole(ValueType type, Number number) {
    long value = number.longValue();
    Number narrowed =
        switch (type.kind()) {
          case TINYINT -> Byte.valueOf((byte) value);
          case SMALLINT -> Short.valueOf((short) value);
          case INT -> Integer.valueOf((int) value);
          default -> Long.valueOf(value);
        };
    if (narrowed.longValue() != value || !fitsLong(number)) {
      throw doesNotFit(number, type);
    }
    return narrowed;
  }

  private static boolean fitsLong(Number number) {
    if (number instanceof BigDecimal decimal) {
      return decimal.toBigInteger().bitLength() < Long.SIZE;
    }
    return !isFloating(number)
        || (number.doubleValue() >= -0x1p63 && number.doubleValue() < 0x1p63);
  }

  private static BigDecimal decimal(ValueType type, Number number) {
    BigDecimal exact;
    if (number instanceof BigDecimal decimal) {
      exact = decimal;
    } else if (!isFloating(number)) {
      exact = BigDecimal.valueOf(number.longValue());
    } else if (Double.isFinite(number.doubleValue())) {
      exact = BigDecimal.valueOf(number.doubleValue());
    } else {
      throw doesNotFit(number, type);
    }
    // Scaling a number such as 1e999999999 or 1e-999999999 would take minutes.
    long digits = (long) exact.precision() - exact.scale();
    if (exact.signum() == 0 || digits < -type.scale()) {
      return BigDecimal.valueOf(0, type.scale());
    } else if (digits > type.precision()) {
      throw doesNotFit(number, type);
    }
    BigDecimal rounded = exact.setScale(type.scale(), RoundingMode.HALF_UP);
    if (rounded.precision() > type.precision()) {
      throw doesNotFit(number, type);
    }
    return rounded;
  }

  private static boolean isFloating(Number number) {
    return number instanceof Double || number instanceof Float;
  }

  private static ArithmeticException doesNotFit(Number number, ValueType type) {
    return new ArithmeticException(number + " does not fit " + type);
  }
}
