package dev.footfall.writer;

/** Writes in the background, for one calling thread. A failure is thrown by the next call. */
public interface AsyncRowWriter extends AutoCloseable {
  /** Returns when HBase has acknowledged every earlier write. */
  void flush() throws InterruptedException;

  /** The memory held by writes that are not yet acknowledged. Any thread may ask. */
  long bufferedBytes();

  /** Returns promptly, and abandons what was not flushed. */
  @Override
  void close();
}
