package dev.footfall.format;

import dev.footfall.FootfallException;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Refuses a request to a request view because of one column, and says where that column is. */
public final class BadRequestException extends FootfallException {
  /** Stands for the context, in place of a row's index. */
  static final int CONTEXT = -1;

  private static final long serialVersionUID = 1L;

  private final int row;
  private final @Nullable String column;

  BadRequestException(int row, @Nullable String column, String problem) {
    super(
        (row == CONTEXT ? "context" : "rows[" + row + "]")
            + (column == null ? "" : "." + column)
            + ": "
            + problem
            + (problem.endsWith("?") || problem.endsWith(".") ? "" : "."));
    this.row = row;
    this.column = column;
  }

  /** Returns the row's index, from 0, or empty if the fault is in the context. */
  public OptionalInt row() {
    return row == CONTEXT ? OptionalInt.empty() : OptionalInt.of(row);
  }

  /** Returns the column's name as it was sent, or empty if the whole row is at fault. */
  public Optional<String> column() {
    return Optional.ofNullable(column);
  }
}
