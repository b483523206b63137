package dev.footfall.bench;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of a sink. It counts a job's rows, and keeps the last row of each sampled user.
 * The tasks can report through static fields, because they run in this process, one job at a time.
 */
final class EmittedRows {
  private static final Map<String, @Nullable Object[]> SAMPLE = new ConcurrentHashMap<>();
  private static final LongAdder COUNT = new LongAdder();
  private static final AtomicReference<@Nullable Long> FLOWING_SINCE = new AtomicReference<>();

  private EmittedRows() {}

  static void clear() {
    SAMPLE.clear();
    COUNT.reset();
    FLOWING_SINCE.set(null);
  }

  /** Notes that events have got past the job's start, and past the loading of its catalogue. */
  static void noteFlowing() {
    if (FLOWING_SINCE.get() == null) {
      FLOWING_SINCE.compareAndSet(null, System.nanoTime());
    }
  }

  /** The {@link System#nanoTime} of the first row, or of an earlier {@link #noteFlowing}. */
  static long flowingSince() {
    return Objects.requireNonNull(FLOWING_SINCE.get());
  }

  /** Notes a row. It returns false, so that as a filter it lets nothing through. */
  static boolean add(String user, Supplier<@Nullable Object[]> values) {
    noteFlowing();
    COUNT.increment();
    if (ExpectedValues.isSampled(user)) {
      keep(user, values.get());
    }
    return false;
  }

  static void keep(String user, @Nullable Object[] values) {
    SAMPLE.put(user, values.clone());
  }

  static long count() {
    return COUNT.sum();
  }

  static @Nullable Object @Nullable [] valuesOf(String user) {
    return SAMPLE.get(user);
  }
}
