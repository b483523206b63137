package dev.footfall.scoring;

import ai.onnxruntime.NodeInfo;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lays the arguments of {@code PREDICT} out as a <em>row</em>, which has one value for each that
 * the model's inputs take. An array gives one value for each of its elements.
 */
final class RowLayout {
  private final List<ValueType> arguments;
  private final List<ModelInput> inputs = new ArrayList<>();
  private final int width;

  /** The indexes of the arguments that are arrays. */
  private final int[] arrays;

  /**
   * Throws IllegalArgumentException, with a message for users, if it is plain from their types that
   * the arguments do not fit the inputs.
   */
  RowLayout(Collection<NodeInfo> declared, List<ValueType> arguments) {
    this.arguments = arguments;
    int end = 0;
    for (NodeInfo node : declared) {
      ModelInput input = new ModelInput(node, end, declared.size() == 1 ? arguments.size() : 1);
      inputs.add(input);
      end = input.end();
    }
    width = end;
    arrays =
        IntStream.range(0, arguments.size())
            .filter(i -> arguments.get(i).kind() == ValueType.Kind.ARRAY)
            .toArray();
    checkWidth();
    checkTypes();
  }

  List<ModelInput> inputs() {
    return inputs;
  }

  int width() {
    return width;
  }

  /** Returns the row for some arguments, or null if the model cannot take them. */
  @Nullable Object @Nullable [] row(@Nullable Object[] values) {
    @Nullable Object[] row = arrays.length == 0 ? values : flatten(values);
    if (row == null) {
      return null;
    }
    for (ModelInput input : inputs) {
      if (!input.canBind(row)) {
        return null;
      }
    }
    return row;
  }

  private @Nullable Object @Nullable [] flatten(@Nullable Object[] values) {
    @Nullable Object[] row = new Object[width];
    int from = 0;
    for (int i = 0; i < values.length; i++) {
      ValueType type = arguments.get(i);
      @Nullable Object[] part =
          type.kind() != ValueType.Kind.ARRAY
              ? new Object[] {values[i]}
              : values[i] instanceof List<?> elements ? elements.toArray() : new Object[0];
      if (part.length == 0 || part.length > width - from || !fits(type, from, from + part.length)) {
        return null;
      }
      System.arraycopy(part, 0, row, from, part.length);
      from += part.length;
    }
    return from == width ? row : null;
  }

  /**
   * An array may fill part of one input or the whole of several. One that runs over into part of
   * another has the wrong length.
   */
  private boolean fits(ValueType argument, int from, int to) {
    for (ModelInput input : inputs) {
      if (input.start() < to && from < input.end()) {
        boolean inside = input.start() <= from && to <= input.end();
        boolean around = from <= input.start() && input.end() <= to;
        if (!input.takes(argument) || !(inside || around)) {
          return false;
        }
      }
    }
    return true;
  }

  private void checkWidth() {
    for (ModelInput input : inputs) {
      if (arrays.length > 0 && input.hasOpenWidth(inputs.size() == 1)) {
        throw new IllegalArgumentException(
            "its input '%s' does not say how many values it takes, so it cannot be given an array; export it with a fixed width"
                .formatted(input.name()));
      }
    }
    if (arrays.length == 0 ? width != arguments.size() : width < arguments.size()) {
      String names =
          inputs.size() == 1
              ? ""
              : inputs.stream().map(ModelInput::name).collect(Collectors.joining(", ", " (", ")"));
      throw new IllegalArgumentException(
          "it takes %d values%s, and is given %s%d"
              .formatted(width, names, arrays.length == 0 ? "" : "at least ", arguments.size()));
    }
  }

  /** An argument between two arrays has no fixed place, so any input that it may reach will do. */
  private void checkTypes() {
    int spare = width - arguments.size();
    for (int i = 0; i < arguments.size(); i++) {
      int first = arrays.length == 0 || i <= arrays[0] ? i : i + spare;
      int last = arrays.length == 0 || i < arrays[arrays.length - 1] ? i : i + spare;
      if (first <= last) {
        check(i, reached(first, last), true);
      } else {
        check(i, reached(last, first), false);
      }
    }
  }

  private List<ModelInput> reached(int first, int last) {
    return inputs.stream().filter(input -> input.start() <= last && first < input.end()).toList();
  }

  private void check(int index, List<ModelInput> reached, boolean fillsAll) {
    ValueType argument = arguments.get(index);
    List<ModelInput> refusing = reached.stream().filter(input -> !input.takes(argument)).toList();
    if (fillsAll ? !refusing.isEmpty() : refusing.size() == reached.size()) {
      throw new IllegalArgumentException(
          "value %d is %s, but the input '%s' takes %s; CAST it"
              .formatted(index + 1, argument, refusing.get(0).name(), refusing.get(0).type()));
    }
  }
}
