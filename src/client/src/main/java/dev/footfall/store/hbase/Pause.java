package dev.footfall.store.hbase;

/** A sleep that an interrupt turns into a cancellation. */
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
