package dev.footfall.sql;

import org.apache.calcite.sql.SqlNode;

/** Something wrong at a line of the file. It never leaves the package. */
class CompileException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int line;
  private final String reason;

  CompileException(int line, String reason) {
    super(reason);
    this.line = line;
    this.reason = reason;
  }

  CompileException(SqlNode where, String reason) {
    this(Trees.line(where), reason);
  }

  /** Counted from 1, or 0 for the file as a whole. */
  int line() {
    return line;
  }

  String describe(String fileName) {
    return fileName + (line > 0 ? ":" + line : "") + ": " + reason;
  }
}
