package dev.footfall.scoring;

import ai.onnxruntime.NodeInfo;
import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxMap;
import ai.onnxruntime.OnnxSequence;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.SequenceInfo;
import ai.onnxruntime.TensorInfo;
import dev.footfall.schema.ModelFile;
import dev.footfall.value.ValueType;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Scores rows with one ONNX model. It is for use by one thread, and does not need to be closed. */
public final class Scorer {
  private static final double SUM_TOLERANCE = 1e-3;

  private final OrtSession session;
  private final List<ValueType> arguments;
  private final List<ModelInput> inputs = new ArrayList<>();
  private final UnroutedTrees trees;
  private final String output;
  private final Set<String> fetched;

  /**
   * Opens the model and tries it on a row of zeros. Throws IllegalArgumentException, with a message
   * for users, if the model cannot score rows of these types.
   */
  public Scorer(ModelFile model, List<ValueType> arguments) {
    this.arguments = arguments;
    Sessions.Opened opened = Sessions.of(model);
    session = opened.session();
    trees = opened.trees();
    try {
      Collection<NodeInfo> declared = session.getInputInfo().values();
      declared.forEach(
          node -> inputs.add(new ModelInput(node, declared.size() == 1 ? arguments.size() : 1)));
      output =
          chooseOutput(
              session.getOutputInfo().values().stream()
                  .filter(node -> !trees.outputs().contains(node.getName()))
                  .toList());
      fetched =
          Stream.concat(Stream.of(output), trees.outputs().stream()).collect(Collectors.toSet());
      check();
      tryOnZeros();
    } catch (OrtException e) {
      throw new IllegalArgumentException("it fails on a row of zeros (" + e.getMessage() + ")");
    }
  }

  /**
   * Returns a classifier's probability of the positive class, or a regressor's value. Returns NaN
   * if the model cannot score the row.
   *
   * @throws UnroutedNullException if a NULL could make the score differ from that of the model as
   *     it was trained
   */
  public double score(@Nullable Object[] values) {
    try {
      double[] numbers = run(values);
      return numbers.length > 2 ? Double.NaN : numbers[numbers.length - 1];
    } catch (OrtException refusedRow) {
      // Report the NULL even if an encoder rejected the row first, because the NULL would also
      // prevent a score for a row that the encoder accepts.
      if (!trees.inputs().isEmpty() && !trees.imputes() && lacksANumber(values)) {
        throw new UnroutedNullException();
      }
      return Double.NaN;
    }
  }

  private boolean lacksANumber(@Nullable Object[] values) {
    return IntStream.range(0, values.length)
        .anyMatch(i -> values[i] == null && arguments.get(i).numeric());
  }

  /**
   * Checks the model's output for a row of zeros and empty strings. An encoder may reject a string
   * that it was not trained on, and the declared shape of the output is then checked instead.
   */
  private void tryOnZeros() throws OrtException {
    try {
      checkOutput(
          run(arguments.stream().map(type -> type.equals(ValueType.STRING) ? "" : 0).toArray()));
    } catch (OrtException refused) {
      if (!arguments.contains(ValueType.STRING)) {
        throw refused;
      }
      session.getOutputInfo().values().stream()
          .filter(node -> output.equals(node.getName()))
          .mapToLong(
              node ->
                  node.getInfo() instanceof TensorInfo tensor && tensor.getShape().length > 1
                      ? tensor.getShape()[1]
                      : 1)
          .filter(count -> count > 2)
          .forEach(count -> checkOutput(new double[(int) count]));
    }
  }

  private void check() {
    int width = inputs.stream().mapToInt(ModelInput::width).sum();
    if (width != arguments.size()) {
      String names =
          inputs.size() == 1
              ? ""
              : inputs.stream().map(ModelInput::name).collect(Collectors.joining(", ", " (", ")"));
      throw new IllegalArgumentException(
          "it takes %d values%s, and is given %d".formatted(width, names, arguments.size()));
    }
    int position = 0;
    for (ModelInput input : inputs) {
      for (int i = 0; i < input.width(); i++) {
        input.check(arguments.get(position), ++position);
      }
    }
  }

  private static void checkOutput(double[] numbers) {
    if (numbers.length != 1
        && (numbers.length != 2 || Math.abs(numbers[0] + numbers[1] - 1) > SUM_TOLERANCE)) {
      throw new IllegalArgumentException(
          "it gives %d numbers for a row, which are neither one value nor the probabilities of two classes"
              .formatted(numbers.length));
    }
  }

  /**
   * Finds the one output that holds floating-point numbers, which excludes a classifier's label.
   */
  private static String chooseOutput(Collection<NodeInfo> outputs) {
    List<String> usable =
        outputs.stream()
            .filter(
                node ->
                    node.getInfo() instanceof TensorInfo tensor
                        ? tensor.type == OnnxJavaType.FLOAT || tensor.type == OnnxJavaType.DOUBLE
                        : node.getInfo() instanceof SequenceInfo sequence
                            && sequence.sequenceOfMaps)
            .map(NodeInfo::getName)
            .toList();
    if (usable.size() != 1) {
      throw new IllegalArgumentException(
          "exactly one of its outputs (%s) must hold probabilities or a value"
              .formatted(
                  outputs.stream().map(NodeInfo::getName).collect(Collectors.joining(", "))));
    }
    return usable.get(0);
  }

  private double[] run(@Nullable Object[] values) throws OrtException {
    Map<String, OnnxTensor> tensors = new HashMap<>();
    try {
      int from = 0;
      for (ModelInput input : inputs) {
        OnnxTensor tensor = input.bind(values, from);
        if (tensor == null) {
          return new double[] {Double.NaN};
        }
        tensors.put(input.name(), tensor);
        from += input.width();
      }
      try (OrtSession.Result result = session.run(tensors, fetched)) {
        for (Map.Entry<String, OnnxValue> each : result) {
          if (!each.getKey().equals(output) && hasNaN((OnnxTensor) each.getValue())) {
            throw new UnroutedNullException();
          }
        }
        return numbers(result.get(output).orElseThrow());
      }
    } finally {
      tensors.values().forEach(OnnxTensor::close);
    }
  }

  private static boolean hasNaN(OnnxTensor tensor) throws OrtException {
    OnnxJavaType type = tensor.getInfo().type;
    return (type == OnnxJavaType.FLOAT || type == OnnxJavaType.DOUBLE)
        && Arrays.stream(numbers(tensor)).anyMatch(Double::isNaN);
  }

  /**
   * Reads the numbers of an output. The probabilities of a ZipMap are sorted by class, to match the
   * order in a tensor.
   */
  private static double[] numbers(OnnxValue value) throws OrtException {
    if (value instanceof OnnxSequence rows) {
      try (OnnxMap classes = (OnnxMap) rows.getValue().get(0)) {
        return new TreeMap<Object, Object>(classes.getValue())
            .values().stream().mapToDouble(number -> ((Number) number).doubleValue()).toArray();
      }
    }
    OnnxTensor tensor = (OnnxTensor) value;
    double[] numbers = new double[(int) tensor.getInfo().getNumElements()];
    if (tensor.getInfo().type == OnnxJavaType.DOUBLE) {
      tensor.getDoubleBuffer().get(numbers);
    } else {
      FloatBuffer floats = tensor.getFloatBuffer();
      Arrays.setAll(numbers, floats::get);
    }
    return numbers;
  }
}
