package dev.footfall.scalar;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A function of SQL values, whose classes {@link dev.footfall.value.ValueType.Kind} gives. */
@FunctionalInterface
public interface Operation extends Serializable {
  /** Returns the result. It is not called if the first or the second argument is NULL. */
  @Nullable Object apply(Object[] arguments);
}
