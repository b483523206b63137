package dev.footfall.schema;

import java.io.Serializable;

/** A computed column or a key column: a name, and an expression over the event row. */
public record NamedExpression(String name, Expression value) implements Serializable {
  public Column column() {
    return new Column(name, value.type());
  }
}
