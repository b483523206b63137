package dev.footfall.sql;

import dev.footfall.schema.ModelFile;
import dev.footfall.scoring.Scorer;
import dev.footfall.scoring.UnroutedNullException;
import dev.footfall.value.ValueType;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.jspecify.annotations.Nullable;

/**
 * The runtime implementation of {@code PREDICT} for one model. It is public only because Flink's
 * generated code calls it.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
public final class Predict extends ScalarFunction {
  private static final class NoScore extends RuntimeException {
    NoScore() {
      super("The model gives no score", null, false, false);
    }
  }

  private final ModelFile model;
  private final List<ValueType> arguments;
  private final ValueType type;
  private final boolean inView;
  private transient Scorer scorer;

  /**
   * Creates the function. In a view, a row with no score throws, so that the engine counts the NULL
   * that results. In Flink's own queries the function just returns NULL.
   */
  Predict(ModelFile model, List<ValueType> arguments, boolean inView) {
    this.model = model;
    this.arguments = arguments;
    this.type = Scorer.typeOf(model, arguments);
    this.inView = inView;
  }

  ValueType type() {
    return type;
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder()
        .outputTypeStrategy(TypeStrategies.explicit(FlinkTypes.toFlink(type)))
        .build();
  }

  @Override
  public void open(FunctionContext context) {
    scorer = new Scorer(model, arguments, type);
  }

  /** The path is among the variable arguments, since Java would spread an array that was alone. */
  public @Nullable Object eval(@Nullable Object... pathAndValues) {
    @Nullable Object[] values = new Object[arguments.size()];
    for (int i = 0; i < values.length; i++) {
      Object value = pathAndValues[i + 1];
      values[i] = value instanceof Object[] elements ? Arrays.asList(elements) : value;
    }
    Object score;
    try {
      score = scorer.score(values);
    } catch (UnroutedNullException unrouted) {
      if (inView) {
        throw unrouted;
      }
      return null;
    }
    if (score == null && inView) {
      throw new NoScore();
    }
    return FlinkValues.toFlink(type, score);
  }
}
