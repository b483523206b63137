package dev.footfall.cli;

import java.io.Console;
import java.util.Optional;

/** Gives access to the console, which exists only if the command runs interactively. */
final class Terminal {
  private Terminal() {}

  @SuppressWarnings("SystemConsoleNull") // Java 17 has no other way to ask.
  static Optional<Console> console() {
    return Optional.ofNullable(System.console());
  }
}
