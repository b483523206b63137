package dev.footfall.schema;

import dev.footfall.value.ValueType;

/** The expression that is just one of the row's cells. */
public record ColumnReference(int index, ValueType type, String canonical) implements Expression {
  @Override
  public Evaluator open(ClassLoader userCode) {
    int cell = index;
    return row -> row[cell];
  }
}
