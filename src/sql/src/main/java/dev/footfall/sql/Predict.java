package dev.footfall.sql;

import dev.footfall.schema.ModelFile;
import dev.footfall.scoring.Scorer;
import dev.footfall.scoring.UnroutedNullException;
import dev.footfall.value.ValueType;
import java.util.List;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.InputGroup;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/**
 * The runtime implementation of {@code PREDICT} for one model. It is public only because Flink's
 * generated code calls it.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
public final class Predict extends ScalarFunction {
  private static final class NoScore extends RuntimeException {
    NoScore() {
      super("The model gives NaN", null, false, false);
    }
  }

  private final ModelFile model;
  private final List<ValueType> arguments;
  private final boolean inView;
  private transient Scorer scorer;

  /**
   * Creates the function. In a view, a row with no score throws, so that the engine counts the NULL
   * that results. In Flink's own queries the function just returns NULL.
   */
  Predict(ModelFile model, List<ValueType> arguments, boolean inView) {
    this.model = model;
    this.arguments = arguments;
    this.inView = inView;
  }

  @Override
  public void open(FunctionContext context) {
    scorer = new Scorer(model, arguments);
  }

  public @Nullable Double eval(
      String path, @DataTypeHint(inputGroup = InputGroup.ANY) @Nullable Object... values) {
    double score;
    try {
      score = scorer.score(values);
    } catch (UnroutedNullException unrouted) {
      if (inView) {
        throw unrouted;
      }
      return null;
    }
    if (Double.isNaN(score) && inView) {
      throw new NoScore();
    }
    return Double.isNaN(score) ? null : score;
  }
}
