package dev.footfall.value;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds NaN and the infinities, which no feature's value may hold. */
public final class Finite {
  private Finite() {}

  /** Whether every number in the value is finite, at any depth. */
  public static boolean holds(@Nullable Object value) {
    if (value instanceof Double || value instanceof Float) {
      return Double.isFinite(((Number) value).doubleValue());
    } else if (value instanceof List<?> items) {
      return holdsForAll(items);
    }
    return !(value instanceof Map<?, ?> map) || holdsForAll(map.values());
  }

  private static boolean holdsForAll(Collection<?> values) {
    for (Object value : values) {
      if (!holds(value)) {
        return false;
      }
    }
    return true;
  }
}
