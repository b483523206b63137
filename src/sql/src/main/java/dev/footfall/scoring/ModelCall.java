package dev.footfall.scoring;

import dev.footfall.feature.BatchFunction;
import dev.footfall.schema.ModelFile;
import dev.footfall.value.ValueType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code PREDICT} in a request view.
 *
 * @param arguments the types of the values that follow the model's path
 * @param type the type of the result, which depends on the model
 * @param batched whether one run scores many rows. It does unless the model takes only one row, or
 *     a row's score would depend on its batch.
 */
public record ModelCall(ModelFile model, List<ValueType> arguments, ValueType type, boolean batched)
    implements BatchFunction {

  /**
   * Opens the model and tries it. Throws IllegalArgumentException, with a message for users, if it
   * cannot score rows of these types.
   */
  public static ModelCall of(ModelFile model, List<ValueType> arguments) {
    Trial trial = new Trial(model, arguments);
    return new ModelCall(model, List.copyOf(arguments), trial.type(), trial.batches());
  }

  /** Whether a row has no score because a NULL of its reaches {@link UnroutedTrees}. */
  public boolean meetsUnroutedNull(@Nullable Object[] values) {
    try {
      Object unused = new Scorer(model, arguments, type).score(values);
      return false;
    } catch (UnroutedNullException unrouted) {
      return true;
    }
  }

  @Override
  public Evaluator open() {
    Scorer scorer = new Scorer(model, arguments, type);
    return (List<@Nullable Object[]> rows) -> scorer.scoreAll(rows, batched);
  }
}
