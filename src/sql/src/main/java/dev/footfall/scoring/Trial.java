package dev.footfall.scoring;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OrtException;
import dev.footfall.schema.ModelFile;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a model on made-up rows, to learn what its file does not say: the type of its result, and
 * whether it can score rows together. The rows are always the same, so the answers are too. What
 * the guards say of them does not matter.
 */
final class Trial {
  private static final int SAMPLES = 32;
  private static final double TOLERANCE = 1e-3;

  /**
   * The operators that are known to give a row the same bits wherever it is in a padded batch.
   * Those that add up a row, such as ReduceSum, add in an order that depends on the row's address.
   */
  private static final Set<String> EXACT =
      Set.of(
          """
          Add ArgMax ArrayFeatureExtractor Binarizer Cast CategoryMapper Clip Concat Constant Div
          Equal FeatureVectorizer Flatten Gather Gemm Identity Imputer IsNaN LabelEncoder
          LinearClassifier LinearRegressor MatMul Mul Normalizer OneHotEncoder Relu Reshape Scaler
          Sigmoid Softmax Squeeze Sub Tanh TreeEnsemble TreeEnsembleClassifier TreeEnsembleRegressor
          Unsqueeze Where"""
              .split("\\s"));

  private final Set<String> operators;
  private final Runner runner;

  /** What the model gives for a row of zeros and empty strings, or null if it refuses that row. */
  private final double @Nullable [] overZeros;

  /**
   * Throws IllegalArgumentException, with a message for users, if the model cannot score rows of
   * these types.
   */
  Trial(ModelFile model, List<ValueType> arguments) {
    Sessions.Opened opened = Sessions.of(model);
    operators = opened.operators();
    runner = new Runner(opened, arguments);
    overZeros = tryOnZeros(arguments);
  }

  private double @Nullable [] tryOnZeros(List<ValueType> arguments) {
    try {
      return runner.runAlone(sample(0)).numbers().get(0);
    } catch (OrtException refused) {
      if (arguments.contains(ValueType.STRING)) {
        return null;
      }
      throw new IllegalArgumentException(
          "it fails on a row of zeros (" + refused.getMessage() + ")");
    }
  }

  /**
   * Returns DOUBLE for one number or the probabilities of two classes, and otherwise an array.
   * Stored cells have this type, so the rule must never change.
   */
  ValueType type() {
    boolean single =
        overZeros == null
            ? runner.declaredCount() <= 2
            : overZeros.length == 1 || (overZeros.length == 2 && mayBeProbabilities(overZeros));
    return single ? ValueType.DOUBLE : ValueType.array(ValueType.DOUBLE);
  }

  private static boolean mayBeProbabilities(double[] pair) {
    double sum = pair[0] + pair[1];
    return Double.isNaN(sum) || Math.abs(sum - 1) <= TOLERANCE;
  }

  /** Whether a row has the same score, to the last bit, in every padded batch. */
  boolean batches() {
    if (overZeros == null
        || !runner.layout().inputs().stream().allMatch(ModelInput::hasOpenBatch)) {
      return false;
    }
    List<@Nullable Object[]> rows = new ArrayList<>();
    List<double[]> apart = new ArrayList<>();
    try {
      for (int i = 0; i < SAMPLES; i++) {
        @Nullable Object[] row = sample(i);
        if (accepts(row)) {
          rows.add(row);
          apart.addAll(runner.runPadded(List.<@Nullable Object[]>of(row)).numbers());
        }
      }
      return (areTelling(apart) || EXACT.containsAll(operators))
          && apart.get(0).length == overZeros.length
          && agree(rows, apart, rows.size())
          && agree(rows, apart, runner.maxRows());
    } catch (OrtException takesOneRow) {
      return false;
    }
  }

  /**
   * Agreement shows nothing if the scores hardly vary, as when all are 0 or 1. Nor does it show how
   * the model treats texts, which are all empty in the samples.
   */
  private boolean areTelling(List<double[]> scores) {
    return scores.stream().map(Arrays::toString).distinct().count() > SAMPLES / 2
        && runner.layout().inputs().stream()
            .noneMatch(input -> input.type() == OnnxJavaType.STRING);
  }

  private boolean agree(List<@Nullable Object[]> rows, List<double[]> apart, int size)
      throws OrtException {
    List<@Nullable Object[]> batch = new ArrayList<>();
    IntStream.range(0, size).forEach(i -> batch.add(rows.get(i % rows.size())));
    List<double[]> together = runner.runPadded(batch).numbers();
    return IntStream.range(0, size)
        .allMatch(i -> Arrays.equals(together.get(i), apart.get(i % rows.size())));
  }

  private boolean accepts(@Nullable Object[] row) {
    try {
      runner.runAlone(row);
      return true;
    } catch (OrtException refused) {
      return false;
    }
  }

  /** Sample 0 is all zeros. Numbers are small and positive, which suits ids and logarithms too. */
  private @Nullable Object[] sample(int index) {
    Random random = new Random(index * 0x9E3779B97F4A7C15L);
    @Nullable Object[] row = new Object[runner.layout().width()];
    for (ModelInput input : runner.layout().inputs()) {
      for (int i = input.start(); i < input.end(); i++) {
        row[i] =
            switch (input.type()) {
              case STRING -> "";
              case INT64 -> random.nextInt(index + 1);
              default -> random.nextDouble() * index / 8;
            };
      }
    }
    return row;
  }
}
