package dev.footfall.window;

import dev.footfall.feature.Expression;
import dev.footfall.feature.Expression.Evaluator;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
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

  private record Input(
      int filter, List<Evaluator> arguments, List<ValueType> types, boolean needsValues) {}

  private final View view;
  private final Inputs layout;
  private final Evaluator where;
  private final List<Evaluator> keys;
  private final List<Evaluator> filters = new ArrayList<>();
  private final List<Input> inputs = new ArrayList<>();
  private final boolean[] passed;
  private final ByteWriter encoded = new ByteWriter();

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
              Inputs.needsValues(measure)));
    }
    passed = new boolean[filters.size()];
  }

  /** Null if the view's WHERE fails or a key is NULL. Throws what an expression throws. */
  public @Nullable Contribution project(@Nullable Object[] row, long time) {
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
    for (int i = 0; i < passed.length; i++) {
      passed[i] = Boolean.TRUE.equals(filters.get(i).evaluate(row));
    }
    byte[] @Nullable [] values = new byte[inputs.size()][];
    for (int i = 0; i < values.length; i++) {
      Input input = inputs.get(i);
      values[i] = passed[input.filter()] ? encode(input, row) : null;
    }
    return new Contribution(ViewKey.of(key), time, values);
  }

  /** Whether an earlier event is among those of one of the view's measures at an instant. */
  public boolean counts(Contribution event, int measure, long asOf) {
    TimeWindow window = view.measures().get(measure).window();
    return event.inputs()[layout.ofMeasure().get(measure)] != null
        && event.time() >= window.start(asOf)
        && event.time() < window.end(asOf);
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
