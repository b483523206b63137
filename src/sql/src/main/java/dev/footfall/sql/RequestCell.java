package dev.footfall.sql;

import dev.footfall.schema.Column;
import dev.footfall.schema.Expression;
import dev.footfall.scoring.ModelCall;
import java.util.List;
import java.util.function.Function;

/** Where a cell of {@link RequestCells} gets its value. */
sealed interface RequestCell {
  /** The expressions that must be known first. */
  List<Expression> arguments();

  /** A request column or {@code NOW()}, which has the same place in every request row. */
  record Given() implements RequestCell {
    @Override
    public List<Expression> arguments() {
      return List.of();
    }
  }

  /** A value that is computed from other cells wherever it is read, and so takes no cell. */
  record Derived(List<Expression> arguments, Function<List<Expression>, Expression> value)
      implements RequestCell {}

  /**
   * A column of a stored row.
   *
   * @param lookup equal for all joins that look up the same key in the same input
   * @param arguments the key
   */
  record Joined(RequestInput input, String lookup, List<Expression> arguments, Column column)
      implements RequestCell {}

  /** The result of a call of PREDICT. */
  record Scored(String path, ModelCall call, List<Expression> arguments) implements RequestCell {}
}
