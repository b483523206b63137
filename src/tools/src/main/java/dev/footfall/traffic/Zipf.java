package dev.footfall.traffic;

import java.util.SplittableRandom;

/**
 * Draws ranks from 1 to {@code size} from an approximate Zipf distribution. It inverts the
 * continuous power law, so it needs no table of probabilities.
 */
final class Zipf {
  private static final double EXPONENT = 0.8;

  private final int size;
  private final double range;

  Zipf(int size) {
    this.size = size;
    this.range = StrictMath.pow(size + 1.0, 1 - EXPONENT) - 1;
  }

  int draw(SplittableRandom random) {
    return Math.min(
        size, (int) StrictMath.pow(1 + range * random.nextDouble(), 1 / (1 - EXPONENT)));
  }
}
