package dev.footfall.pipeline.runtime;

import dev.footfall.store.Store;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Distinguishes the HBase failures that a restart may fix from those that it cannot. */
public final class Restarts {
  private Restarts() {}

  /**
   * Returns the failure, wrapped so that it ends the job if a table or column family is missing.
   */
  public static RuntimeException classify(RuntimeException failure) {
    return Store.lacksSchema(failure) ? new SuppressRestartsException(failure) : failure;
  }
}
