package dev.footfall.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What the same work cost in two ways, in pairs of turns that were taken back to back. */
record Pairs(List<Double> firsts, List<Double> seconds) {
  /** Does the work once, and returns its cost. */
  interface Turn {
    double take() throws InterruptedException;
  }

  /** Takes turns in the order A B B A, so that a steady drift affects both ways alike. */
  static Pairs take(Duration length, Turn first, Turn second) throws InterruptedException {
    List<Double> firsts = new ArrayList<>();
    List<Double> seconds = new ArrayList<>();
    long began = System.nanoTime();
    do {
      firsts.add(first.take());
      seconds.add(second.take());
      seconds.add(second.take());
      firsts.add(first.take());
    } while (System.nanoTime() - began < length.toNanos());
    return new Pairs(firsts, seconds);
  }

  /** Divides the totals. A median would leave out pauses, which are part of the cost. */
  double ratio() {
    return total(firsts) / total(seconds);
  }

  /** Returns the standard error of {@link #ratio}, as that of a ratio estimator. */
  double error() {
    int count = firsts.size();
    double squares = 0;
    for (int i = 0; i < count; i++) {
      squares += Math.pow(firsts.get(i) - ratio() * seconds.get(i), 2);
    }
    return Math.sqrt(squares / (count - 1) * count) / total(seconds);
  }

  static double total(List<Double> costs) {
    return costs.stream().mapToDouble(Double::doubleValue).sum();
  }
}
