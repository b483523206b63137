package dev.footfall.sql;

import org.apache.calcite.sql.SqlNode;

/**
 * An error at a line of a definitions file. The public methods of this package convert it to a
 * {@code FootfallException}.
 */
class CompileException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int line;
  private final int column;

  CompileException(int line, String reason) {
    this(line, 0, reason);
  }

  CompileException(int line, int column, String reason) {
    super(reason);
    this.line = line;
    this.column = column;
  }

  CompileException(SqlNode where, String reason) {
    this(Trees.line(where), where.getParserPosition().getColumnNum(), reason);
  }

  /** Returns the line, counted from 1, or 0 if the error concerns the whole file. */
  int line() {
    return line;
  }

  /** Returns the column, counted from 1, or 0 if it is not known. */
  int column() {
    return column;
  }

  String describe(String fileName) {
    return fileName + (line > 0 ? ":" + line : "") + ": " + getMessage();
  }
}
