package dev.footfall.schema;

import dev.footfall.value.ValueType;
import java.io.Serializable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A deterministic scalar expression over a row. Two expressions over the same kind of row that have
 * equal canonical texts have equal values.
 */
public interface Expression extends Serializable {
  ValueType type();

  /**
   * Returns the <em>canonical text</em>, which identifies the expression's meaning. It does not
   * depend on layout, letter case, aliases or column order. Computed columns and field mappings are
   * expanded in it.
   */
  String canonical();

  /** Returns the indexes of the row's cells that the expression reads, perhaps with repeats. */
  default IntStream cells() {
    return IntStream.empty();
  }

  /** Prepares the expression for use by one thread. */
  Evaluator open(ClassLoader userCode);

  /** An expression that is ready to be evaluated. */
  interface Evaluator {
    /**
     * Returns the value, whose class {@link ValueType.Kind} gives. Throws if the SQL expression
     * fails.
     */
    @Nullable Object evaluate(@Nullable Object[] row);
  }
}
