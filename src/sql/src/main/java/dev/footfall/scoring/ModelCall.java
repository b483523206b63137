package dev.footfall.scoring;

import dev.footfall.feature.BatchFunction;
import dev.footfall.schema.ModelFile;
import dev.footfall.value.ValueType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code PREDICT}.
 *
 * @param arguments the types of the values that follow the model's path
 * @param type the type of the result, which depends on the model
 */
public record ModelCall(ModelFile model, List<ValueType> arguments, ValueType type)
    implements BatchFunction {

  /**
   * Opens the model and tries it. Throws IllegalArgumentException, with a message for users, if it
   * cannot score rows of these types.
   */
  public static ModelCall of(ModelFile model, List<ValueType> arguments) {
    Scorer unused = new Scorer(model, arguments);
    return new ModelCall(model, List.copyOf(arguments), ValueType.DOUBLE);
  }

  @Override
  public Evaluator open() {
    Scorer scorer = new Scorer(model, arguments);
    return rows -> rows.stream().map(row -> score(scorer, row)).toArray();
  }

  private static @Nullable Double score(Scorer scorer, @Nullable Object[] row) {
    try {
      double score = scorer.score(row);
      return Double.isNaN(score) ? null : score;
    } catch (UnroutedNullException unrouted) {
      return null;
    }
  }
}
