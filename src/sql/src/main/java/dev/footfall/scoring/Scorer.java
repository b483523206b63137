package dev.footfall.scoring;

import ai.onnxruntime.OrtException;
import dev.footfall.schema.ModelFile;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Scores rows with one ONNX model. It is for use by one thread, and does not need to be closed.
 *
 * <p>A score is a Double or a list of them. It is null if the model cannot take the arguments,
 * refuses them, or gives NaN.
 */
public final class Scorer {
  /**
   * A batch that the model refuses is tried again in this many parts. One bad row in 500 then costs
   * about 25 runs, and 500 bad rows cost little more than one run each.
   */
  private static final int PARTS = 8;

  private final List<ValueType> arguments;
  private final boolean vector;
  private final UnroutedTrees trees;
  private final Runner runner;

  /**
   * Opens the model.
   *
   * @param type what {@link #typeOf} gives
   */
  public Scorer(ModelFile model, List<ValueType> arguments, ValueType type) {
    this.arguments = arguments;
    vector = !type.scalar();
    Sessions.Opened opened = Sessions.of(model);
    trees = opened.trees();
    runner = new Runner(opened, arguments);
  }

  /**
   * Returns the type of a model's scores. Throws IllegalArgumentException, with a message for
   * users, if the model cannot score rows of these types.
   */
  public static ValueType typeOf(ModelFile model, List<ValueType> arguments) {
    return new Trial(model, arguments).type();
  }

  /**
   * Scores one row. It is not padded, because stored scores are compared bit for bit with those
   * that are computed again, by any release.
   *
   * @throws UnroutedNullException if a NULL could make the score differ from that of the model as
   *     it was trained
   */
  public @Nullable Object score(@Nullable Object[] values) {
    @Nullable Object[] row = runner.layout().row(values);
    if (row == null) {
      return null;
    }
    Runner.Run run = run(List.<@Nullable Object[]>of(row), false);
    // Report the NULL even if an encoder rejected the row, because the NULL would also prevent a
    // score for a row that the encoder accepts.
    if (run == null
        ? !trees.inputs().isEmpty() && !trees.imputes() && lacksANumber(values)
        : run.unrouted().get(0)) {
      throw new UnroutedNullException();
    }
    return run == null ? null : result(run.numbers().get(0));
  }

  private boolean lacksANumber(@Nullable Object[] values) {
    return IntStream.range(0, values.length)
        .anyMatch(i -> values[i] == null && arguments.get(i).numeric());
  }

  /**
   * Scores many rows. This is the per-request path.
   *
   * @param together what {@link Trial#batches} gives. If false, each row has a run of its own.
   */
  @Nullable Object[] scoreAll(List<@Nullable Object[]> batch, boolean together) {
    List<@Nullable Object[]> rows = new ArrayList<>(batch.size());
    int[] places = new int[batch.size()];
    for (int i = 0; i < batch.size(); i++) {
      @Nullable Object[] row = runner.layout().row(batch.get(i));
      if (row != null) {
        places[rows.size()] = i;
        rows.add(row);
      }
    }
    List<@Nullable Object> results = new ArrayList<>(rows.size());
    scoreInParts(rows, together ? runner.maxRows() : 1, together, results);
    @Nullable Object[] scores = new Object[batch.size()];
    for (int i = 0; i < results.size(); i++) {
      scores[places[i]] = results.get(i);
    }
    return scores;
  }

  private void scoreInParts(
      List<@Nullable Object[]> rows, int size, boolean padded, List<@Nullable Object> results) {
    for (int from = 0; from < rows.size(); from += size) {
      List<@Nullable Object[]> part = rows.subList(from, Math.min(from + size, rows.size()));
      Runner.Run run = run(part, padded);
      if (run != null) {
        for (int i = 0; i < part.size(); i++) {
          results.add(run.unrouted().get(i) ? null : result(run.numbers().get(i)));
        }
      } else if (part.size() == 1) {
        results.add(null);
      } else {
        scoreInParts(part, (part.size() + PARTS - 1) / PARTS, padded, results);
      }
    }
  }

  /** Returns null if the model refuses any of the rows. */
  private Runner.@Nullable Run run(List<@Nullable Object[]> rows, boolean padded) {
    try {
      Runner.Run run = padded ? runner.runPadded(rows) : runner.runAlone(rows.get(0));
      return run.refused() ? null : run;
    } catch (OrtException refused) {
      return null;
    }
  }

  private @Nullable Object result(double[] numbers) {
    if (vector) {
      return Arrays.stream(numbers).anyMatch(Double::isNaN)
          ? null
          : Arrays.stream(numbers).boxed().toList();
    }
    double last = numbers[numbers.length - 1];
    return numbers.length > 2 || Double.isNaN(last) ? null : last;
  }
}
