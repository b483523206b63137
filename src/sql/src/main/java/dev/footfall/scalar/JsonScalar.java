package dev.footfall.scalar;

import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.apache.flink.table.api.JsonValueOnEmptyOrError;
import org.apache.flink.table.runtime.functions.SqlJsonUtils;
import org.jspecify.annotations.Nullable;

/**
 * JSON_VALUE that returns a number or a BOOLEAN. The arguments are the document, the path, and the
 * defaults for ON EMPTY and ON ERROR. Flink finds the value, and this class converts it. As the SQL
 * standard says, a value that cannot be converted is an error for ON ERROR to handle.
 */
public record JsonScalar(
    ValueType type, JsonValueOnEmptyOrError onEmpty, JsonValueOnEmptyOrError onError)
    implements Operation {

  private static final int DIGITS_OF_DOUBLE = 15;
  private static final Pattern STRING_OR_NUMBER =
      Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|(-?\\d[\\d.eE+-]*)");

  private enum Absent {
    EMPTY,
    ERROR
  }

  @Override
  public @Nullable Object apply(Object[] arguments) {
    String path = (String) arguments[1];
    Object found = find((String) arguments[0], path);
    if (found instanceof Double && needsEveryDigit()) {
      found = find(withNumbersQuoted((String) arguments[0]), path);
    }
    if (found == Absent.EMPTY) {
      return instead(onEmpty, arguments[2], path);
    }
    Object value = found == Absent.ERROR ? null : convert(found.toString());
    return value == null ? instead(onError, arguments[3], path) : value;
  }

  private static Object find(String document, String path) {
    return SqlJsonUtils.jsonValue(
        document,
        path,
        JsonValueOnEmptyOrError.DEFAULT,
        Absent.EMPTY,
        JsonValueOnEmptyOrError.DEFAULT,
        Absent.ERROR);
  }

  private boolean needsEveryDigit() {
    return type.equals(ValueType.BIGINT) || type.precision() > DIGITS_OF_DOUBLE;
  }

  /** Flink reads a number with a point as a DOUBLE, but leaves the digits of a string alone. */
  private static String withNumbersQuoted(String document) {
    return STRING_OR_NUMBER
        .matcher(document)
        .replaceAll(token -> token.group(1) == null ? "$0" : "\"$0\"");
  }

  private @Nullable Object instead(
      JsonValueOnEmptyOrError behavior, @Nullable Object fallback, String path) {
    if (behavior == JsonValueOnEmptyOrError.ERROR) {
      throw new IllegalArgumentException("JSON_VALUE finds no " + type + " at " + path);
    }
    return fallback;
  }

  /** Returns null if the text is not a value of the type. */
  private @Nullable Object convert(String text) {
    if (type.equals(ValueType.BOOLEAN)) {
      boolean truth = text.equalsIgnoreCase("true");
      return (truth || text.equalsIgnoreCase("false")) ? truth : null;
    }
    try {
      return number(new BigDecimal(text.strip()));
    } catch (NumberFormatException | ArithmeticException unfit) {
      return null;
    }
  }

  private @Nullable Object number(BigDecimal number) {
    if (type.floating()) {
      Number nearest =
          type.equals(ValueType.DOUBLE)
              ? (Number) number.doubleValue()
              : (Number) number.floatValue();
      return Double.isFinite(nearest.doubleValue()) ? nearest : null;
    }
    return Narrowing.to(type, type.integral() ? (Number) number.longValueExact() : number);
  }
}
