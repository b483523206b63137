package dev.footfall.scoring;

import ai.onnxruntime.NodeInfo;
import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import dev.footfall.scoring.GuardedModel.Guard;
import dev.footfall.value.ValueType;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs a model on rows, and reads the numbers that it gives. It is for use by one thread. */
final class Runner {
  /**
   * A batch is padded to a multiple of this many rows. ONNX Runtime multiplies a matrix of one row
   * with other code than a larger one, and treats the numbers that do not fill a vector register
   * differently from the rest. Either changes the last bits of a score.
   */
  private static final int BLOCK_ROWS = 4;

  // These bound the native memory of a run.
  private static final int MAX_ROWS = 1024;
  private static final int MAX_VALUES = 1 << 20;

  /**
   * What the model gave.
   *
   * @param numbers those of each row, with classes in the order of their labels
   * @param unrouted the rows in which a NaN reached {@link UnroutedTrees}
   * @param refused whether the original of a {@link GuardedModel} refuses one of the rows
   */
  record Run(List<double[]> numbers, BitSet unrouted, boolean refused) {}

  private final SharedSession shared;
  private final RowLayout layout;
  private final NodeInfo output;
  private final int[] classColumns;
  private final List<String> treeInputs;
  private final List<Guard> guards;
  private final Set<String> fetched = new HashSet<>();

  /** Throws IllegalArgumentException, with a message for users, if the model does not fit. */
  Runner(Sessions.Opened model, List<ValueType> arguments) {
    shared = model.session();
    treeInputs = model.trees().outputs();
    guards = model.guards();
    fetched.addAll(treeInputs);
    guards.forEach(guard -> fetched.add(guard.output()));
    try (SharedSession.Use use = shared.use()) {
      OrtSession session = use.session();
      layout = new RowLayout(session.getInputInfo().values(), arguments);
      output =
          chooseOutput(
              session.getOutputInfo().values().stream()
                  .filter(node -> !fetched.contains(node.getName()))
                  .toList());
    } catch (OrtException e) {
      throw new IllegalArgumentException(
          "ONNX Runtime cannot describe it (" + e.getMessage() + ")");
    }
    String name = output.getName();
    classColumns =
        model.zipMaps().stream()
            .filter(zipMap -> zipMap.output().equals(name))
            .flatMap(zipMap -> zipMap.columns().stream())
            .mapToInt(column -> column)
            .toArray();
    fetched.add(name);
  }

  /**
   * Finds the one output that holds floating-point numbers, which excludes a classifier's label.
   */
  private static NodeInfo chooseOutput(List<NodeInfo> outputs) {
    List<NodeInfo> usable =
        outputs.stream()
            .filter(node -> node.getInfo() instanceof TensorInfo tensor && isFloating(tensor))
            .toList();
    if (usable.size() != 1) {
      throw new IllegalArgumentException(
          "exactly one of its outputs (%s) must hold probabilities, a value or a vector"
              .formatted(
                  outputs.stream().map(NodeInfo::getName).collect(Collectors.joining(", "))));
    }
    return usable.get(0);
  }

  private static boolean isFloating(TensorInfo tensor) {
    return tensor.type == OnnxJavaType.FLOAT || tensor.type == OnnxJavaType.DOUBLE;
  }

  RowLayout layout() {
    return layout;
  }

  /**
   * Returns how many numbers the model declares for a row. Exporters do not always get it right.
   */
  long declaredCount() {
    long[] shape = ((TensorInfo) output.getInfo()).getShape();
    return classColumns.length > 0 ? classColumns.length : shape.length > 1 ? shape[1] : 1;
  }

  /** Returns the most rows that {@link #runPadded} should be given. */
  int maxRows() {
    return Math.max(BLOCK_ROWS, Math.min(MAX_ROWS, MAX_VALUES / Math.max(1, layout.width())));
  }

  Run runAlone(@Nullable Object[] row) throws OrtException {
    return run(List.<@Nullable Object[]>of(row), 1);
  }

  Run runPadded(List<@Nullable Object[]> rows) throws OrtException {
    return run(rows, (rows.size() + BLOCK_ROWS - 1) / BLOCK_ROWS * BLOCK_ROWS);
  }

  private Run run(List<@Nullable Object[]> rows, int size) throws OrtException {
    Map<String, OnnxTensor> tensors = new HashMap<>();
    try {
      for (ModelInput input : layout.inputs()) {
        tensors.put(input.name(), input.bind(rows, size));
      }
      try (SharedSession.Use use = shared.use();
          OrtSession.Result result = use.session().run(tensors, fetched)) {
        BitSet unrouted = new BitSet();
        for (String treeInput : treeInputs) {
          OnnxTensor tensor = tensor(result, treeInput);
          if (isFloating(tensor.getInfo())) {
            markNaNs(numbers(tensor, size), size, unrouted);
          }
        }
        double[] numbers = numbers(tensor(result, output.getName()), size);
        return new Run(split(numbers, size, rows.size()), unrouted, isRefused(result));
      }
    } finally {
      tensors.values().forEach(OnnxTensor::close);
    }
  }

  private static OnnxTensor tensor(OrtSession.Result result, String name) {
    return (OnnxTensor) result.get(name).orElseThrow();
  }

  private boolean isRefused(OrtSession.Result result) {
    for (Guard guard : guards) {
      LongBuffer values = tensor(result, guard.output()).getLongBuffer();
      while (values.hasRemaining()) {
        long value = values.get();
        if (value < guard.min() || value > guard.max()) {
          return true;
        }
      }
    }
    return false;
  }

  private List<double[]> split(double[] numbers, int size, int wanted) {
    List<double[]> rows = new ArrayList<>(wanted);
    int count = numbers.length / size;
    for (int row = 0; row < wanted; row++) {
      double[] own = new double[count];
      for (int i = 0; i < count; i++) {
        own[i] = numbers[row * count + (classColumns.length == count ? classColumns[i] : i)];
      }
      rows.add(own);
    }
    return rows;
  }

  private static void markNaNs(double[] numbers, int size, BitSet rows) {
    for (int i = 0; i < numbers.length; i++) {
      if (Double.isNaN(numbers[i])) {
        rows.set(i / (numbers.length / size));
      }
    }
  }

  private static double[] numbers(OnnxTensor tensor, int size) throws OrtException {
    double[] numbers = new double[(int) tensor.getInfo().getNumElements()];
    if (numbers.length == 0 || numbers.length % size != 0) {
      throw new OrtException("it gives %d numbers for %d rows".formatted(numbers.length, size));
    } else if (tensor.getInfo().type == OnnxJavaType.DOUBLE) {
      tensor.getDoubleBuffer().get(numbers);
    } else {
      FloatBuffer floats = tensor.getFloatBuffer();
      Arrays.setAll(numbers, floats::get);
    }
    return numbers;
  }
}
