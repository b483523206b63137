package dev.footfall.pipeline.runtime;

import dev.footfall.writer.ProfileWriter;
import java.util.ArrayList;
import java.util.List;

/**
 * Lets a window operator see how long rows wait in the sinks that are chained to it, so that it can
 * postpone expiry while HBase is busy. Back-pressure would come too late, only when a sink's buffer
 * is full. The sinks register in a thread-local, because chained operators share nothing but their
 * thread.
 */
public final class WriteQueues {
  private static final ThreadLocal<List<ProfileWriter>> OF_TASK = new ThreadLocal<>();

  private WriteQueues() {}

  /** Returns how long the calling task's oldest unacknowledged write has waited. */
  public static long longestWaitMillis() {
    List<ProfileWriter> writers = OF_TASK.get();
    return writers == null
        ? 0
        : writers.stream().mapToLong(ProfileWriter::longestWaitMillis).max().orElse(0);
  }

  public static void add(ProfileWriter writer) {
    if (OF_TASK.get() == null) {
      OF_TASK.set(new ArrayList<>());
    }
    OF_TASK.get().add(writer);
  }

  public static void clear() {
    OF_TASK.remove();
  }
}
