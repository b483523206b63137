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
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One input of an ONNX model. It turns consecutive arguments of {@code PREDICT} into a tensor that
 * holds a batch of one row.
 */
final class ModelInput {
  private static final Set<OnnxJavaType> TYPES =
      EnumSet.of(OnnxJavaType.FLOAT, OnnxJavaType.DOUBLE, OnnxJavaType.INT64, OnnxJavaType.STRING);

  private final String name;
  private final OnnxJavaType type;
  private final long[] shape;
  private final int width;

  /**
   * A direct buffer that is reused for every row, so that creating a tensor copies nothing and
   * leaves no native memory for the garbage collector to free.
   */
  private final ByteBuffer buffer;

  /** Reads the input's declaration. If the model leaves its width open, it is {@code openWidth}. */
  ModelInput(NodeInfo node, int openWidth) {
    name = node.getName();
    if (!(node.getInfo() instanceof TensorInfo tensor)
        || !TYPES.contains(tensor.type)
        || tensor.getShape().length > 2) {
      throw new IllegalArgumentException(
          "its input '" + name + "' is not a row of floats, doubles, 64-bit integers or strings");
    }
    type = tensor.type;
    long[] declared = tensor.getShape();
    long last = declared.length == 0 ? 1 : declared[declared.length - 1];
    width = last > 0 ? (int) last : declared.length == 1 ? 1 : openWidth;
    shape = Arrays.copyOfRange(new long[] {1, width}, 2 - declared.length, 2);
    buffer = ByteBuffer.allocateDirect(width * Long.BYTES).order(ByteOrder.nativeOrder());
  }

  String name() {
    return name;
  }

  int width() {
    return width;
  }

  /**
   * Throws IllegalArgumentException if this input cannot take an argument of the type. The
   * position, counted from 1, is for the message.
   */
  void check(ValueType argument, int position) {
    boolean integral = argument.integral() || argument.equals(ValueType.BOOLEAN);
    boolean fits =
        switch (type) {
          case STRING -> argument.equals(ValueType.STRING);
          case INT64 -> integral;
          default -> integral || argument.numeric();
        };
    if (!fits) {
      throw new IllegalArgumentException(
          "value %d is %s, but the input '%s' takes %s; CAST it"
              .formatted(position, argument, name, type));
    }
  }

  /**
   * Returns a tensor of the values starting at {@code from}, which the caller must close. A NULL
   * becomes NaN or an empty string. An integer input has no such value, so the result is then null.
   */
  @Nullable OnnxTensor bind(@Nullable Object[] values, int from) throws OrtException {
    OrtEnvironment runtime = OrtEnvironment.getEnvironment();
    if (type == OnnxJavaType.STRING) {
      String[] texts = new String[width];
      Arrays.setAll(texts, i -> Objects.toString(values[from + i], ""));
      return OnnxTensor.createTensor(runtime, texts, shape);
    }
    buffer.clear();
    for (int i = from; i < from + width; i++) {
      Number number =
          values[i] instanceof Boolean truth ? (Number) (truth ? 1 : 0) : (Number) values[i];
      if (type == OnnxJavaType.FLOAT) {
        buffer.putFloat(number == null ? Float.NaN : number.floatValue());
      } else if (type == OnnxJavaType.DOUBLE) {
        buffer.putDouble(number == null ? Double.NaN : number.doubleValue());
      } else if (number == null) {
        return null;
      } else {
        buffer.putLong(number.longValue());
      }
    }
    return OnnxTensor.createTensor(runtime, buffer.flip(), shape, type);
  }
}
