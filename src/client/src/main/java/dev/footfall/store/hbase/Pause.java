package dev.footfall.store.hbase;

/** Sleeps, and throws CancellationException if the thread is interrupted. */
public final class Pause {
  private Pause() {}

  public static void millis(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw HBaseCalls.interrupted(e);
    }
  }
}
