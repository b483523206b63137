package dev.footfall.scoring;

/**
 * Thrown when a NULL reaches decision trees whose export does not say which branch it takes. The
 * row then has no score. See {@link UnroutedTrees}.
 */
public final class UnroutedNullException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  UnroutedNullException() {
    super("The model's trees do not say where a NULL goes", null, false, false);
  }
}
