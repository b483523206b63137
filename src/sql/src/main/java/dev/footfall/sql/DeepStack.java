package dev.footfall.sql;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Runs a compilation on a thread with a large stack. Calcite takes dozens of frames for each level
 * of an expression, so what compiles would otherwise depend on the caller's stack.
 */
final class DeepStack {
  private static final long BYTES = 64L << 20;

  private DeepStack() {}

  static <T> T run(Supplier<T> compilation) {
    try {
      return CompletableFuture.supplyAsync(
              compilation, task -> new Thread(null, task, "footfall-compiler", BYTES).start())
          .join();
    } catch (CompletionException failed) {
      throw ExceptionUtils.asRuntimeException(failed.getCause());
    }
  }
}
