package dev.footfall.client;

import dev.footfall.FootfallException;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outputs of a request view for one row of a request. A method throws {@link FootfallException}
 * if the view has no such output.
 */
public final class RequestRow {
  private final ValueType outputs;
  private final List<?> values;
  private final int index;
  private final List<InputStatus> inputs;

  RequestRow(ValueType outputs, List<?> values, int index, List<InputStatus> inputs) {
    this.outputs = outputs;
    this.values = values;
    this.index = index;
    this.inputs = inputs;
  }

  /** Returns the names of the outputs, in the order of the view's SELECT. */
  public List<String> outputs() {
    return outputs.names();
  }

  /** Lists the stored values that this row read and that were not reliable. */
  public List<InputStatus> inputs() {
    return inputs.stream()
        .filter(input -> Collections.binarySearch(input.rows(), index) >= 0)
        .toList();
  }

  /** Returns an output's value or null, of the class that {@link ProfileRow#get(String)} gives. */
  public @Nullable Object get(String output) {
    return values.get(indexOf(output));
  }

  /**
   * Like {@link #get(String)}, but casts the value to a class.
   *
   * @throws FootfallException if the value is neither null nor an instance of the class
   */
  public <T> @Nullable T get(String output, Class<T> type) {
    Object value = get(output);
    if (value == null || type.isInstance(value)) {
      return type.cast(value);
    }
    throw notA(output, type.getSimpleName());
  }

  /**
   * Returns the value of an output of any integer type, or {@code ifNull} if the value is null.
   *
   * @throws FootfallException if the output has another type
   */
  public long getLong(String output, long ifNull) {
    int at = indexOf(output);
    if (!outputs.child(at).integral()) {
      throw notA(output, "whole number");
    }
    return values.get(at) instanceof Number number ? number.longValue() : ifNull;
  }

  /**
   * Returns the value of an output of any numeric type, or {@code ifNull} if the value is null.
   *
   * @throws FootfallException if the output is not numeric
   */
  public double getDouble(String output, double ifNull) {
    int at = indexOf(output);
    if (!outputs.child(at).numeric()) {
      throw notA(output, "number");
    }
    return values.get(at) instanceof Number number ? number.doubleValue() : ifNull;
  }

  /** Returns the row as one line of JSON, as the server sent it. */
  public String toJson() {
    return ValueJson.format(outputs, values);
  }

  @Override
  public String toString() {
    return toJson();
  }

  private int indexOf(String output) {
    int at = outputs.names().indexOf(output);
    if (at < 0) {
      throw new FootfallException(
          "The view has no output '%s'. It has: %s"
              .formatted(output, String.join(", ", outputs.names())));
    }
    return at;
  }

  private FootfallException notA(String output, String wanted) {
    return new FootfallException(
        output + " is " + outputs.child(indexOf(output)) + ", not a " + wanted + ".");
  }
}
