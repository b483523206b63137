package dev.footfall.pipeline.source;

/** Restarts a job so that it goes on from a later offset. It is no fault. */
public final class RecordsSkippedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  RecordsSkippedException(String message) {
    super(message);
  }
}
