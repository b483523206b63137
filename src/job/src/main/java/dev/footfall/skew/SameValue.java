package dev.footfall.skew;

import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares a served value with a recomputed one. */
final class SameValue {
  /** A model computes in 32 bits, and its last digits depend on the processor. */
  private static final double SCORE_TOLERANCE = 1e-5;

  private SameValue() {}

  /** The comparison is exact, unless the value is {@code scored}, so that it comes from a model. */
  static boolean holds(
      ValueType type, @Nullable Object one, @Nullable Object other, boolean scored) {
    if (one == null || other == null || one.equals(other)) {
      return Objects.equals(one, other);
    } else if (type.floating()) {
      double first = ((Number) one).doubleValue();
      double second = ((Number) other).doubleValue();
      return Math.abs(first - second)
          <= (scored ? SCORE_TOLERANCE * Math.max(1, Math.abs(first)) : 0);
    } else if (type.kind() == ValueType.Kind.ARRAY) {
      List<?> first = (List<?>) one;
      List<?> second = (List<?>) other;
      return first.size() == second.size()
          && IntStream.range(0, first.size())
              .allMatch(i -> holds(type.child(0), first.get(i), second.get(i), scored));
    }
    // JSON cannot tell a map's NULL key from the text "null".
    return !type.scalar() && ValueJson.format(type, one).equals(ValueJson.format(type, other));
  }
}
