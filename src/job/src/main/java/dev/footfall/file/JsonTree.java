package dev.footfall.file;

import dev.footfall.event.text.Numbers;
import dev.footfall.format.tree.Trees;
import dev.footfall.value.ValueType;
import org.jspecify.annotations.Nullable;

/** Turns the values of a typed file into the tree that a producer would have sent as JSON. */
final class JsonTree {
  private JsonTree() {}

  static @Nullable Object of(ValueType type, @Nullable Object value) {
    return Trees.of(
        type,
        value,
        leaf -> leaf instanceof Float || leaf instanceof Double ? ofFloat((Number) leaf) : leaf);
  }

  static String format(Object tree) {
    return Trees.json(tree);
  }

  /**
   * pandas writes NaN for a missing value, and then turns a column of whole numbers into floats.
   */
  private static @Nullable Object ofFloat(Number number) {
    double value = number.doubleValue();
    if (Double.isNaN(value)) {
      return null;
    }
    boolean whole = value == Math.rint(value) && Numbers.isExact(number);
    return whole ? Long.valueOf((long) value) : number;
  }
}
