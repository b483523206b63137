package dev.footfall.schema;

import dev.footfall.value.ValueType;

/** An expression that always returns the same text. */
public record Constant(String text) implements Expression {
  @Override
  public ValueType type() {
    return ValueType.STRING;
  }

  @Override
  public String canonical() {
    return "'" + text.replace("'", "''") + "'";
  }

  @Override
  public Evaluator open(ClassLoader userCode) {
    return row -> text;
  }
}
