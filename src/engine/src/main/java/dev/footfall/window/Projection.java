package dev.footfall.window;

import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.schema.Expression;
import dev.footfall.schema.Expression.Evaluator;
import dev.footfall.schema.ViewKey;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stateless step before a view's windows, for one thread. This is the per-event path. An
 * argument is evaluated only where its filter holds.
 */
public final class Projection {
  private static final byte[] NO_ARGUMENTS = {};
  private static final Evaluator ALWAYS = row -> true;

  /** {@code feature} is one that reads the input, to name in a message. */
  private record Input(
      int filter,
      List<Evaluator> arguments,
      List<ValueType> types,
      boolean needsValues,
      String feature) {}

  private final View view;
  private final Inputs layout;
  private final Evaluator where;
  private final List<Evaluator> keys;
  private final List<Evaluator> filters = new ArrayList<>();
  private final List<Input> inputs = new ArrayList<>();
  private final boolean[] passed;
  private final ByteWriter encoded = new ByteWriter();
  private @Nullable String failure;

  public Projection(View view, ClassLoader userCode) {
    this.view = view;
    layout = Inputs.of(view);
    where = open(view.where(), userCode);
    keys = view.keys().stream().map(key -> key.value().open(userCode)).toList();
    List<String> filterTexts = new ArrayList<>();
    for (Measure measure : layout.examples()) {
      Expression filter = measure.filter();
      String text = filter == null ? "" : filter.canonical();
      if (!filterTexts.contains(text)) {
        filterTexts.add(text);
        filters.add(open(filter, userCode));
      }
      inputs.add(
          new Input(
              filterTexts.indexOf(text),
              measure.arguments().stream().map(argument -> argument.open(userCode)).toList(),
              measure.call().argumentTypes(),
              Inputs.needsValues(measure),
              featureOf(inputs.size())));
    }
    passed = new boolean[filters.size()];
  }

  /**
   * Null if the view's WHERE does not hold or a key is NULL. A WHERE or a key that throws leaves
   * the event out of the view, and a filter or an argument that throws leaves it out of the
   * measures that have it. {@link #failure} then says why.
   */
  public @Nullable AggregateInput project(@Nullable Object[] row, long time) {
    failure = null;
    String key = key(row);
    if (key == null) {
      return null;
    }
    for (int i = 0; i < passed.length; i++) {
      passed[i] = passes(i, row);
    }
    byte[] @Nullable [] values = new byte[inputs.size()][];
    for (int i = 0; i < values.length; i++) {
      Input input = inputs.get(i);
      try {
        values[i] = passed[input.filter()] ? encode(input, row) : null;
      } catch (RuntimeException | StackOverflowError thrownBySql) {
        fail(input.feature(), thrownBySql);
      }
    }
    return new AggregateInput(key, time, values);
  }

  /** The first expression that threw in the last {@link #project}, and the cause; null if none. */
  public @Nullable String failure() {
    return failure;
  }

  /** Whether an earlier event is among those of one of the view's measures at an instant. */
  public boolean counts(AggregateInput event, int measure, long asOf) {
    TimeWindow window = view.measures().get(measure).window();
    return event.inputs()[layout.ofMeasure().get(measure)] != null
        && event.time() >= window.start(asOf)
        && event.time() < window.end(asOf);
  }

  private @Nullable String key(@Nullable Object[] row) {
    try {
      if (!Boolean.TRUE.equals(where.evaluate(row))) {
        return null;
      }
      Object[] key = new Object[keys.size()];
      for (int i = 0; i < key.length; i++) {
        Object column = keys.get(i).evaluate(row);
        if (column == null) {
          return null;
        }
        key[i] = column;
      }
      return ViewKey.of(key);
    } catch (RuntimeException | StackOverflowError thrownBySql) {
      fail("WHERE or GROUP BY", thrownBySql);
      return null;
    }
  }

  private boolean passes(int filter, @Nullable Object[] row) {
    try {
      return Boolean.TRUE.equals(filters.get(filter).evaluate(row));
    } catch (RuntimeException | StackOverflowError thrownBySql) {
      Input first =
          inputs.stream().filter(input -> input.filter() == filter).findFirst().orElseThrow();
      fail(first.feature(), thrownBySql);
      return false;
    }
  }

  private void fail(String place, Throwable cause) {
    if (failure == null) {
      // Java's regular expressions recurse for each repeat of a group.
      failure =
          place
              + ": "
              + (cause instanceof StackOverflowError
                  ? cause + ", as from a regular expression on a long text"
                  : cause.getMessage());
    }
  }

  private String featureOf(int input) {
    return view.features().stream()
        .filter(
            feature ->
                feature.measures().stream()
                    .anyMatch(place -> layout.ofMeasure().get(place) == input))
        .map(Feature::qualifier)
        .findFirst()
        .orElse("an aggregate");
  }

  private byte @Nullable [] encode(Input input, @Nullable Object[] row) {
    encoded.clear();
    for (int i = 0; i < input.arguments().size(); i++) {
      Object value = input.arguments().get(i).evaluate(row);
      if (value == null) {
        return null;
      }
      if (input.needsValues()) {
        ValueCodec.write(input.types().get(i), value, encoded);
      }
    }
    return encoded.size() == 0 ? NO_ARGUMENTS : encoded.toArray();
  }

  private static Evaluator open(@Nullable Expression condition, ClassLoader userCode) {
    return condition == null ? ALWAYS : condition.open(userCode);
  }
}
