package dev.footfall.aggregate;

import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Puts numbers into Flink's result types. One that does not fit throws ArithmeticException. */
final class Results {
  private Results() {}

  /** The quotient: truncated in a whole type, and rounded half up in a DECIMAL. */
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
