package dev.footfall.store;

/** A sleep that an interrupt turns into a cancellation. */
final class Pause {
  private Pause() {}

  static void millis(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw Replies.interrupted(e);
    }
  }
}
