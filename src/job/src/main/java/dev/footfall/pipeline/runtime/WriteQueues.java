package dev.footfall.pipeline.runtime;

import dev.footfall.writer.ProfileWriter;
import java.util.ArrayList;
import java.util.List;

/**
 * Lets an operator see how long profiles wait in the sinks that are chained to it. Flink gives
 * chained operators nothing in common but their thread, and its back-pressure comes only once a
 * sink's buffer is full, which is too late for work that can wait.
 */
public final class WriteQueues {
  private static final ThreadLocal<List<ProfileWriter>> OF_TASK = new ThreadLocal<>();

  private WriteQueues() {}

  /** How long the oldest unacknowledged write of the calling task has waited. */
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
