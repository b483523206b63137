package dev.footfall.sql;

import dev.footfall.schema.Expression;
import dev.footfall.schema.Expression.Evaluator;
import dev.footfall.value.Finite;
import dev.footfall.value.ValueType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A key column of a stored view that a request view has joined. It is the value that was looked up,
 * or NULL if no lookup was made because some column of the key is NULL or fails.
 */
record LookedUpKey(List<Expression> key, int column, String canonical) implements Expression {
  @Override
  public ValueType type() {
    return key.get(column).type();
  }

  @Override
  public IntStream cells() {
    return key.stream().flatMapToInt(Expression::cells);
  }

  @Override
  public Evaluator open(ClassLoader userCode) {
    List<Evaluator> columns = key.stream().map(each -> each.open(userCode)).toList();
    return row -> {
      try {
        Object[] values = columns.stream().map(each -> each.evaluate(row)).toArray();
        return Arrays.stream(values).allMatch(value -> value != null && Finite.holds(value))
            ? values[column]
            : null;
      } catch (RuntimeException | StackOverflowError thrownBySql) {
        return null;
      }
    };
  }
}
