package dev.footfall.scalar;

import org.jspecify.annotations.Nullable;

/**
 * Arithmetic on arrays of numbers, in double precision. A result is null if an element is. The two
 * arrays of a pair must have the same length.
 */
public final class Vectors {
  private Vectors() {}

  public static @Nullable Double dotProduct(@Nullable Number[] a, @Nullable Number[] b) {
    double sum = 0;
    for (int i = 0; i < a.length; i++) {
      Number x = a[i];
      Number y = b[i];
      if (x == null || y == null) {
        return null;
      }
      sum += x.doubleValue() * y.doubleValue();
    }
    return sum;
  }

  /** Returns null if an array is all zeros, and so has no direction, or if its size overflows. */
  public static @Nullable Double cosineSimilarity(@Nullable Number[] a, @Nullable Number[] b) {
    Double product = dotProduct(a, b);
    Double aSquared = dotProduct(a, a);
    Double bSquared = dotProduct(b, b);
    if (product == null || aSquared == null || bSquared == null) {
      return null;
    }
    double sizes = Math.sqrt(aSquared * bSquared);
    return sizes > 0 && Double.isFinite(sizes) ? Math.max(-1, Math.min(1, product / sizes)) : null;
  }

  /** Counts from 1, and gives the first of equal elements. NULLs and NaNs are skipped. */
  public static @Nullable Integer indexOfMax(@Nullable Number[] numbers) {
    Integer index = null;
    Number greatest = null;
    for (int i = 0; i < numbers.length; i++) {
      Number number = numbers[i];
      if (number != null
          && !Double.isNaN(number.doubleValue())
          && (greatest == null || exceeds(number, greatest))) {
        greatest = number;
        index = i + 1;
      }
    }
    return index;
  }

  /** A double cannot tell all BIGINTs or DECIMALs apart. */
  @SuppressWarnings("unchecked") // The elements of an array have one class, which is Comparable.
  private static boolean exceeds(Number one, Number other) {
    return (one instanceof Double || one instanceof Float)
        ? one.doubleValue() > other.doubleValue()
        : ((Comparable<Number>) one).compareTo(other) > 0;
  }
}
