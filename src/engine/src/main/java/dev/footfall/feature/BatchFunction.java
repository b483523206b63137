package dev.footfall.feature;

import dev.footfall.value.ValueType;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A function that is much cheaper to call once for many rows than for each, as a model is. */
public interface BatchFunction extends Serializable {
  ValueType type();

  /** Prepares the function for use by one thread. */
  Evaluator open();

  /** A function that is ready to be called. */
  interface Evaluator {
    /**
     * Returns one result for each row of arguments, or null for a row that has none. A row's result
     * does not depend on the other rows.
     */
    @Nullable Object[] evaluate(List<@Nullable Object[]> arguments);
  }
}
