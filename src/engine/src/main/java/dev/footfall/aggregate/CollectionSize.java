package dev.footfall.aggregate;

/** The size past which an array or map is NULL, rather than cut short. */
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
