package dev.footfall.cli;

import java.io.PrintWriter;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs a clean-up action exactly once: when its try-with-resources block ends, or when the user
 * presses Ctrl-C inside that block.
 */
final class OnExit implements AutoCloseable {
  private final AtomicBoolean done = new AtomicBoolean();
  private final Runnable cleanUp;
  private final PrintWriter err;
  private final Thread hook = new Thread(this::runQuietly);

  OnExit(Runnable cleanUp, PrintWriter err) {
    this.err = err;
    this.cleanUp = cleanUp;
    Runtime.getRuntime().addShutdownHook(hook);
  }

  @Override
  public void close() {
    if (!done.getAndSet(true)) {
      Runtime.getRuntime().removeShutdownHook(hook);
      cleanUp.run();
    }
  }

  private void runQuietly() {
    try {
      if (!done.getAndSet(true)) {
        cleanUp.run();
      }
    } catch (RuntimeException e) {
      err.println("Could not clean up: " + e.getMessage());
    }
  }
}
