package dev.footfall.sql;

import dev.footfall.scalar.Narrowing;
import dev.footfall.schema.Expression;
import dev.footfall.value.ValueType;
import java.util.stream.IntStream;

/** An expression that is computed in a wider type than its own, and throws if it does not fit. */
record Narrowed(Expression wide, ValueType type) implements Expression {
  @Override
  public String canonical() {
    return wide.canonical();
  }

  @Override
  public IntStream cells() {
    return wide.cells();
  }

  @Override
  public Evaluator open(ClassLoader userCode) {
    Evaluator value = wide.open(userCode);
    return row -> Narrowing.to(type, value.evaluate(row));
  }
}
