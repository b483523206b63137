package dev.footfall.writer;

/**
 * A writer that buffers rows and sends them to HBase in the background. Only one thread may write
 * and flush. If a background write fails, the next write or flush throws the failure.
 */
public interface AsyncRowWriter extends AutoCloseable {
  /** Returns when HBase has acknowledged every earlier write. */
  void flush() throws InterruptedException;

  /**
   * Returns the memory used by writes that HBase has not yet acknowledged. Any thread may call
   * this.
   */
  long bufferedBytes();

  /** Closes the writer without waiting for HBase. Writes that were not flushed may be lost. */
  @Override
  void close();
}
