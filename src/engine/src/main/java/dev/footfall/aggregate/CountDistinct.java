package dev.footfall.aggregate;

/** {@code COUNT(DISTINCT)}. */
final class CountDistinct implements MultisetAggregate {
  @Override
  public Object result(Items items) {
    return items.distinct();
  }
}
