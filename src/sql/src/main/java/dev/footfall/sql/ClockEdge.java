package dev.footfall.sql;

import dev.footfall.schema.Expression;
import dev.footfall.schema.Expression.Evaluator;
import dev.footfall.time.Bound;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.util.stream.IntStream;

/** The instant that {@code AGO} or {@code TODAY} stands for in a request view. */
record ClockEdge(Expression now, Bound bound, String canonical) implements Expression {
  @Override
  public ValueType type() {
    return ValueType.INSTANT;
  }

  @Override
  public IntStream cells() {
    return now.cells();
  }

  @Override
  public Evaluator open(ClassLoader userCode) {
    Evaluator clock = now.open(userCode);
    return row ->
        clock.evaluate(row) instanceof Instant instant
            ? Instant.ofEpochMilli(bound.edge(instant.toEpochMilli()))
            : null;
  }
}
