package dev.footfall.schema;

import dev.footfall.value.ValueType;
import java.util.stream.IntStream;

/** An expression that returns one cell of the row. */
public record ColumnReference(int index, ValueType type, String canonical) implements Expression {
  @Override
  public IntStream cells() {
    return IntStream.of(index);
  }

  @Override
  public Evaluator open(ClassLoader userCode) {
    int cell = index;
    return row -> row[cell];
  }
}
