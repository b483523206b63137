package dev.footfall.sql;

import dev.footfall.scalar.Narrowing;
import dev.footfall.schema.Expression;
import dev.footfall.value.ValueType;
import dev.footfall.value.ValueType.Kind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The value of a primary key's type that equals a number, or NULL if there is none. Rows are looked
 * up by the text of their key, and {@code 7} and {@code 7.00} have different texts. As in SQL, two
 * numbers are compared as DOUBLEs unless both are exact.
 */
record NumericKey(Expression number, ValueType type) implements Expression {
  @Override
  public String canonical() {
    return number.canonical();
  }

  @Override
  public IntStream cells() {
    return number.cells();
  }

  @Override
  public Evaluator open(ClassLoader userCode) {
    Evaluator value = number.open(userCode);
    return row -> value.evaluate(row) instanceof Number found ? equalTo(found) : null;
  }

  private @Nullable Object equalTo(Number value) {
    // Adding zero turns -0.0 into 0.0, which it equals.
    double approximate = value.doubleValue() + 0.0;
    if (Double.isNaN(approximate)) {
      return null;
    } else if (type.kind() == Kind.DOUBLE) {
      return approximate;
    } else if (type.kind() == Kind.FLOAT) {
      return (double) (float) approximate == approximate ? (Object) (float) approximate : null;
    } else if (value instanceof Double || value instanceof Float) {
      return Double.isInfinite(approximate)
          ? null
          : exactlyEqualTo(
              approximate == Math.rint(approximate)
                  ? new BigDecimal(approximate)
                  : BigDecimal.valueOf(approximate));
    }
    return exactlyEqualTo(
        value instanceof BigDecimal exact ? exact : BigDecimal.valueOf(value.longValue()));
  }

  private @Nullable Object exactlyEqualTo(BigDecimal value) {
    BigDecimal scaled = value.setScale(type.integral() ? 0 : type.scale(), RoundingMode.DOWN);
    if (scaled.compareTo(value) != 0) {
      return null;
    }
    try {
      return Narrowing.to(type, scaled);
    } catch (ArithmeticException outOfRange) {
      return null;
    }
  }
}
