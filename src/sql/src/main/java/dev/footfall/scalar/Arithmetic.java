package dev.footfall.scalar;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.LongBinaryOperator;

/** Arithmetic on whole numbers, which gives a BIGINT or throws. */
public enum Arithmetic implements Operation {
  ADD(Math::addExact),
  SUBTRACT(Math::subtractExact),
  MULTIPLY(Math::multiplyExact),
  DIVIDE((a, b) -> b == -1 ? Math.negateExact(a) : a / b),
  NEGATE((a, unused) -> Math.negateExact(a)),
  ABS((a, unused) -> Math.absExact(a)),
  ROUND(
      (a, digits) ->
          toDigits(BigDecimal.valueOf(a), digits, RoundingMode.HALF_UP).longValueExact());

  /** No DOUBLE has a digit this far from the point, and a larger scale could take minutes. */
  private static final int MAX_DIGITS = 400;

  @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
  private final LongBinaryOperator exact;

  Arithmetic(LongBinaryOperator exact) {
    this.exact = exact;
  }

  /** TRUNCATE of a FLOAT or a DOUBLE, with an optional number of digits. */
  public static Operation truncate() {
    return arguments -> {
      BigDecimal cut =
          toDigits(new BigDecimal(arguments[0].toString()), second(arguments), RoundingMode.DOWN);
      if (arguments[0] instanceof Float) {
        return cut.floatValue();
      }
      return cut.doubleValue();
    };
  }

  @Override
  public Object apply(Object[] arguments) {
    long first = ((Number) arguments[0]).longValue();
    long second = second(arguments);
    try {
      return exact.applyAsLong(first, second);
    } catch (ArithmeticException failure) {
      throw this == DIVIDE && second == 0
          ? failure
          : new ArithmeticException("the result of the arithmetic does not fit BIGINT");
    }
  }

  private static long second(Object[] arguments) {
    return arguments.length > 1 ? ((Number) arguments[1]).longValue() : 0;
  }

  private static BigDecimal toDigits(BigDecimal number, long digits, RoundingMode mode) {
    return number.setScale((int) Math.max(-MAX_DIGITS, Math.min(digits, MAX_DIGITS)), mode);
  }
}
