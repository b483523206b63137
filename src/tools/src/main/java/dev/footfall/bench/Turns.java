package dev.footfall.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Times several ways of making one call. They take turns, so that noise affects them alike. */
final class Turns {
  private static final int MIN_SAMPLES = 200;

  /** One way of making the call. Only {@link Call#make} is timed. */
  interface Way {
    /** Chooses the keys of the next call, so that no way finds another's rows in a cache. */
    Call prepare();
  }

  interface Call {
    /** Makes the call, and returns what throws if the answer is wrong. */
    Check make() throws IOException;
  }

  interface Check {
    void run() throws IOException;
  }

  private Turns() {}

  /**
   * Returns each way's times in milliseconds. The warm-up lasts a third as long as the measurement,
   * which is extended if slow calls have not yet given enough samples for a p99. Each round has
   * another order, so that no way always follows the one that leaves most garbage.
   */
  static List<Samples> time(Duration length, Way... ways) throws IOException {
    List<Integer> order = new ArrayList<>(IntStream.range(0, ways.length).boxed().toList());
    List<List<Double>> millis = order.stream().<List<Double>>map(way -> new ArrayList<>()).toList();
    Random random = new Random(5);
    long warmUp = length.toNanos() / 3;
    long start = System.nanoTime();
    for (long now = start;
        now - start < warmUp + length.toNanos() || millis.get(0).size() < MIN_SAMPLES;
        now = System.nanoTime()) {
      Collections.shuffle(order, random);
      for (int way : order) {
        Call call = ways[way].prepare();
        long began = System.nanoTime();
        Check check = call.make();
        long took = System.nanoTime() - began;
        check.run();
        if (now - start >= warmUp) {
          millis.get(way).add(took / 1e6);
        }
      }
    }
    return millis.stream().map(Samples::new).toList();
  }
}
