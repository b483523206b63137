package dev.footfall.pipeline.runtime;

import dev.footfall.store.Store;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Tells the failures of HBase that a restart may mend from those that it cannot. */
public final class Restarts {
  private Restarts() {}

  /** The failure, wrapped so as to end the job if restarting cannot help. */
  public static RuntimeException classify(RuntimeException failure) {
    return Store.lacksSchema(failure) ? new SuppressRestartsException(failure) : failure;
  }
}
