package dev.footfall.aggregate;

import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Converts numbers to Flink's result types, and throws ArithmeticException if one does not fit. */
final class Results {
  private Results() {}

  /** Returns the quotient, truncated for an integer type and rounded half up for a DECIMAL. */
  static Object exact(BigDecimal dividend, long divisor, ValueType type) {
    RoundingMode rounding = type.integral() ? RoundingMode.DOWN : RoundingMode.HALF_UP;
    BigDecimal value = dividend.divide(BigDecimal.valueOf(divisor), type.scale(), rounding);
    return switch (type.kind()) {
      case TINYINT -> value.byteValueExact();
      case SMALLINT -> value.shortValueExact();
      case INT -> value.intValueExact();
      case BIGINT -> value.longValueExact();
      default -> {
        if (value.precision() > type.precision()) {
          throw new ArithmeticException("The value does not fit " + type);
        }
        yield value;
      }
    };
  }

  static Object floating(double value, ValueType type) {
    if (type.kind() == ValueType.Kind.FLOAT) {
      return (float) value;
    }
    return value;
  }
}
