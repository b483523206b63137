package dev.footfall.schema;

import dev.footfall.value.ValueType;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A deterministic scalar expression over a row. Two expressions over the same kind of row that have
 * equal canonical texts have equal values.
 */
public interface Expression extends Serializable {
  ValueType type();

  /**
   * Our own spelling of the meaning: free of layout, letter case, aliases and column order, with
   * computed columns and field mappings spelled out.
   */
  String canonical();

  /** Prepares the expression for use by one thread. */
  Evaluator open(ClassLoader userCode);

  /** An opened expression. */
  interface Evaluator {
    /** The value, of the class that {@link ValueType.Kind} gives. Throws what the SQL throws. */
    @Nullable Object evaluate(@Nullable Object[] row);
  }
}
