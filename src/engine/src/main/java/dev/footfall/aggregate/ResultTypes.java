package dev.footfall.aggregate;

import dev.footfall.value.ValueType;
import java.util.List;

/** The rules that derive an aggregate's result type from the types of its arguments. */
enum ResultTypes {
  /** Flink's validator gives the type. */
  FLINK,
  COUNT,
  STATISTIC,
  ELEMENT,
  ARRAY,
  /** Like {@link #ELEMENT}, with a second argument that orders the values. */
  ELEMENT_BY,
  ARRAY_BY,
  COUNTS,
  SUMS;

  private static final int MAX_DIGITS = 38;

  int arguments() {
    return this == SUMS || this == ELEMENT_BY || this == ARRAY_BY ? 2 : 1;
  }

  ValueType result(String function, List<ValueType> arguments) {
    ValueType first = arguments.get(0);
    return switch (this) {
      case FLINK -> throw new IllegalStateException("Flink types " + function);
      case COUNT -> ValueType.BIGINT;
      case STATISTIC -> {
        number(function, first);
        yield ValueType.DOUBLE;
      }
      case ELEMENT, ELEMENT_BY -> first;
      case ARRAY, ARRAY_BY -> ValueType.array(first);
      case COUNTS -> ValueType.map(key(function, first), ValueType.BIGINT);
      case SUMS -> ValueType.map(key(function, first), widest(number(function, arguments.get(1))));
    };
  }

  static ValueType number(String function, ValueType type) {
    if (!type.numeric()) {
      throw new IllegalArgumentException(
          function + " takes a number, not " + type + "; convert it with CAST(… AS DOUBLE)");
    }
    return type;
  }

  private static ValueType key(String function, ValueType type) {
    if (!type.scalar()) {
      throw new IllegalArgumentException(
          function
              + " makes a map, whose keys cannot be "
              + type
              + "; join the parts with CONCAT_WS");
    }
    return type;
  }

  private static ValueType widest(ValueType number) {
    if (number.kind() == ValueType.Kind.DECIMAL) {
      return ValueType.decimal(MAX_DIGITS, number.scale());
    }
    return number.integral() ? ValueType.BIGINT : ValueType.DOUBLE;
  }
}
