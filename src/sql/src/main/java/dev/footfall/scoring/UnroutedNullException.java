package dev.footfall.scoring;

/** A NULL has reached trees whose export does not say where it goes, so the row has no score. */
public final class UnroutedNullException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  UnroutedNullException() {
    super("The model's trees do not say where a NULL goes", null, false, false);
  }
}
