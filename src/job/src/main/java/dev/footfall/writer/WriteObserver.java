package dev.footfall.writer;

/**
 * Receives a writer's progress and failures, for example to update metrics. Its methods are called
 * from several threads and must not block.
 */
public interface WriteObserver {
  /** For a writer that has no metrics, and whose caller learns of a failure when it flushes. */
  WriteObserver NONE =
      new WriteObserver() {
        @Override
        public void written(int rows, long millis) {}

        @Override
        public void freshness(long millis) {}

        @Override
        public void retried(int rows) {}

        @Override
        public void oversized() {}

        @Override
        public void failed(RuntimeException cause) {}
      };

  /** Called when HBase acknowledges rows, {@code millis} after their batch was first sent. */
  void written(int rows, long millis);

  /**
   * Called when HBase acknowledges a profile, {@code millis} after the arrival of the event that
   * changed it.
   */
  void freshness(long millis);

  void retried(int rows);

  /** Called when a cell is stored empty, or a row is skipped, because it is too large for HBase. */
  void oversized();

  /**
   * Called when the writer has failed permanently. The writer's next write or flush throws the same
   * exception.
   */
  void failed(RuntimeException cause);
}
