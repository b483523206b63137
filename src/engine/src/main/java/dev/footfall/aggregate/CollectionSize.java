package dev.footfall.aggregate;

/** The size limits of array and map results. A larger result is NULL rather than truncated. */
final class CollectionSize {
  static final int ELEMENTS = 10_000;
  static final int BYTES = 1_000_000;

  private CollectionSize() {}

  static void check(long elements, long bytes) {
    if (elements > ELEMENTS || bytes > BYTES) {
      throw new ArithmeticException("The collection is past its limit");
    }
  }
}
