package dev.footfall.cli;

import java.io.Console;
import java.util.Optional;

/** Tells whether a person is there to answer. */
final class Terminal {
  private Terminal() {}

  @SuppressWarnings("SystemConsoleNull") // Java 17 has no other way to ask.
  static Optional<Console> console() {
    return Optional.ofNullable(System.console());
  }
}
