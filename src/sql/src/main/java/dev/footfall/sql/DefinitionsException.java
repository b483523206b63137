package dev.footfall.sql;

import dev.footfall.FootfallException;

/** A mistake in a definitions file. Its message has the form {@code features.sql:12: reason}. */
public final class DefinitionsException extends FootfallException {
  private static final long serialVersionUID = 1L;

  private final String file;
  private final CompileException error;

  DefinitionsException(String file, CompileException error, Throwable cause) {
    super(error.describe(file), cause);
    this.file = file;
    this.error = error;
  }

  public String file() {
    return file;
  }

  /** Returns the line, counted from 1, or 0 if the mistake concerns the whole file. */
  public int line() {
    return error.line();
  }

  /** Returns the column, counted from 1, or 0 if it is not known. */
  public int column() {
    return error.column();
  }

  public String reason() {
    return String.valueOf(error.getMessage());
  }
}
