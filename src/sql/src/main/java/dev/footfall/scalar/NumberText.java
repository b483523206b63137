package dev.footfall.scalar;

import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * CAST of a text to a DECIMAL, a FLOAT or a DOUBLE. Flink overlooks a last letter, and so reads
 * '12k' as the DECIMAL 12, and '7d' as the DOUBLE 7.
 *
 * @param lenient whether a failure gives NULL instead of throwing
 */
public record NumberText(ValueType type, boolean lenient) implements Operation {

  @Override
  public @Nullable Object apply(Object[] arguments) {
    try {
      return parse(((String) arguments[0]).strip());
    } catch (NumberFormatException | ArithmeticException unfit) {
      if (lenient) {
        return null;
      }
      throw new NumberFormatException("'" + arguments[0] + "' is not a " + type);
    }
  }

  private @Nullable Object parse(String text) {
    if (!type.floating()) {
      return Narrowing.to(type, new BigDecimal(text));
    } else if (text.isEmpty() || "dDfF".indexOf(text.charAt(text.length() - 1)) >= 0) {
      throw new NumberFormatException();
    } else if (type.equals(ValueType.DOUBLE)) {
      return Double.valueOf(text);
    }
    return Float.valueOf(text);
  }
}
