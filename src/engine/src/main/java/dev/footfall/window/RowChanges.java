package dev.footfall.window;

import dev.footfall.window.RowChange.Part;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reduces the parts of a {@link RowChange} to the work that they cause. */
final class RowChanges {
  private RowChanges() {}

  /** Leaves out the parts that belong to state which was erased at this instant. */
  static List<Part> surviving(List<Part> parts, long erasedAt) {
    return erasedAt == Long.MIN_VALUE
        ? parts
        : parts.stream().filter(part -> part.knownSince() >= erasedAt).toList();
  }

  /** Whether the parts change only withheld measures. {@code all} has every measure. */
  static boolean areWithheld(List<Part> parts, BitSet withheld, BitSet all) {
    return !withheld.isEmpty()
        && parts.stream()
            .flatMapToInt(part -> Objects.requireNonNullElse(part.measures(), all).stream())
            .allMatch(withheld::get);
  }

  /**
   * Leaves out the inputs that an update keeps as they were, as most of them usually are. This is
   * the per-change path.
   *
   * @param inputs the number of the view's {@link Inputs}
   */
  static List<Part> net(List<Part> parts, int inputs) {
    if (parts.size() != 2 || !replaceEachOther(parts.get(0), parts.get(1), inputs)) {
      return parts;
    }
    byte[] @Nullable [] first = parts.get(0).input().inputs().clone();
    byte[] @Nullable [] second = parts.get(1).input().inputs().clone();
    for (int i = 0; i < inputs; i++) {
      if (Arrays.equals(first[i], second[i])) {
        first[i] = null;
        second[i] = null;
      }
    }
    return List.of(with(parts.get(0), first), with(parts.get(1), second));
  }

  private static boolean replaceEachOther(Part one, Part other, int inputs) {
    byte[] @Nullable [] its = one.input().inputs();
    byte[] @Nullable [] others = other.input().inputs();
    boolean same =
        one.enters() != other.enters()
            && one.measures() == null
            && other.measures() == null
            && one.input().time() == other.input().time();
    for (int groupKey = inputs; same && groupKey < its.length; groupKey++) {
      same = Arrays.equals(its[groupKey], others[groupKey]);
    }
    return same;
  }

  private static Part with(Part part, byte[] @Nullable [] inputs) {
    AggregateInput input = new AggregateInput(part.input().key(), part.input().time(), inputs);
    return new Part(input, part.enters(), null, part.knownSince());
  }
}
