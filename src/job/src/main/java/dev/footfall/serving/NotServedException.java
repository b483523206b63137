package dev.footfall.serving;

import dev.footfall.FootfallException;
import org.jspecify.annotations.Nullable;

/**
 * Thrown when a request view exists but this process cannot serve it, as when a function's jar is
 * missing. The request was valid. The message may quote any of the pipeline's definitions.
 */
public final class NotServedException extends FootfallException {
  NotServedException(String message, @Nullable Throwable cause) {
    super(message);
    initCause(cause);
  }
}
