package dev.footfall.pipeline.source;

/**
 * Makes Flink restart the job, so that the source continues from a later offset after retention has
 * deleted records that the pipeline can do without. The restart is intended, so commands do not
 * report it as a failure.
 */
public final class RecordsSkippedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  RecordsSkippedException(String message) {
    super(message);
  }
}
