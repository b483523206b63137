package dev.footfall.scoring;

import ai.onnxruntime.NodeInfo;
import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.TensorInfo;
import dev.footfall.value.ValueType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One input of an ONNX model. It takes consecutive values of each row, and turns those of a batch
 * into a tensor.
 */
final class ModelInput {
  private static final Set<OnnxJavaType> TYPES =
      EnumSet.of(OnnxJavaType.FLOAT, OnnxJavaType.DOUBLE, OnnxJavaType.INT64, OnnxJavaType.STRING);

  private final String name;
  private final OnnxJavaType type;
  private final long[] declared;
  private final int start;
  private final int width;

  /**
   * A direct buffer that is reused for every batch, so that creating a tensor copies nothing and
   * leaves no native memory for the garbage collector to free.
   */
  private ByteBuffer buffer = ByteBuffer.allocate(0);

  /**
   * Reads the input's declaration. If the model leaves its width open, it is {@code openWidth}.
   *
   * @param start the index in a row of its first value
   */
  ModelInput(NodeInfo node, int start, int openWidth) {
    name = node.getName();
    if (!(node.getInfo() instanceof TensorInfo tensor)
        || !TYPES.contains(tensor.type)
        || tensor.getShape().length > 2) {
      throw new IllegalArgumentException(
          "its input '" + name + "' is not a row of floats, doubles, 64-bit integers or strings");
    }
    this.start = start;
    type = tensor.type;
    declared = tensor.getShape();
    long last = declared.length == 0 ? 1 : declared[declared.length - 1];
    width = last > 0 ? (int) last : declared.length == 1 ? 1 : openWidth;
  }

  String name() {
    return name;
  }

  OnnxJavaType type() {
    return type;
  }

  int start() {
    return start;
  }

  int end() {
    return start + width;
  }

  /** Where a model has several inputs, one that has a single open dimension is a column. */
  boolean hasOpenWidth(boolean onlyInput) {
    return (declared.length == 2 || (declared.length == 1 && onlyInput))
        && declared[declared.length - 1] <= 0;
  }

  boolean hasOpenBatch() {
    return declared.length > 0 && declared[0] <= 0;
  }

  /** Whether it takes an argument of the type, or the elements of an array of the type. */
  boolean takes(ValueType argument) {
    ValueType value = argument.kind() == ValueType.Kind.ARRAY ? argument.child(0) : argument;
    boolean integral = value.integral() || value.kind() == ValueType.Kind.BOOLEAN;
    return switch (type) {
      case STRING -> value.kind() == ValueType.Kind.STRING;
      case INT64 -> integral;
      default -> integral || value.numeric();
    };
  }

  /** A NULL becomes NaN or an empty string, but an integer input has no such value. */
  boolean canBind(@Nullable Object[] row) {
    if (type == OnnxJavaType.INT64) {
      for (int i = start; i < end(); i++) {
        if (row[i] == null) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Returns a tensor of {@code size} rows, which the caller must close. Copies of the last row make
   * up the number. This is the per-request path.
   */
  OnnxTensor bind(List<@Nullable Object[]> rows, int size) throws OrtException {
    OrtEnvironment runtime = OrtEnvironment.getEnvironment();
    long[] shape =
        switch (declared.length) {
          case 0 -> new long[0];
          case 1 -> new long[] {(long) size * width};
          default -> new long[] {size, width};
        };
    if (type == OnnxJavaType.STRING) {
      String[] texts = new String[size * width];
      for (int i = 0; i < texts.length; i++) {
        @Nullable Object[] row = rows.get(Math.min(i / width, rows.size() - 1));
        texts[i] = Objects.toString(row[start + i % width], "");
      }
      return OnnxTensor.createTensor(runtime, texts, shape);
    }
    int bytes = size * width * type.size;
    if (buffer.capacity() < bytes) {
      buffer =
          ByteBuffer.allocateDirect(Math.max(bytes, 2 * buffer.capacity()))
              .order(ByteOrder.nativeOrder());
    }
    buffer.clear();
    for (int i = 0; i < size; i++) {
      put(rows.get(Math.min(i, rows.size() - 1)));
    }
    return OnnxTensor.createTensor(runtime, buffer.flip(), shape, type);
  }

  private void put(@Nullable Object[] row) {
    for (int i = start; i < end(); i++) {
      Number number = row[i] instanceof Boolean truth ? (Number) (truth ? 1 : 0) : (Number) row[i];
      if (type == OnnxJavaType.FLOAT) {
        buffer.putFloat(number == null ? Float.NaN : number.floatValue());
      } else if (type == OnnxJavaType.DOUBLE) {
        buffer.putDouble(number == null ? Double.NaN : number.doubleValue());
      } else {
        buffer.putLong(Objects.requireNonNull(number).longValue());
      }
    }
  }
}
