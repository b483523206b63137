package dev.footfall.window;

import dev.footfall.aggregate.RowRanking;
import dev.footfall.feature.Branch;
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
 * Evaluates the WHERE, key, filters and aggregate arguments of one of a view's branches for a row.
 * An argument is evaluated only if its filter holds. An instance is for one thread. This is the
 * per-event path.
 */
public final class Projection {
  private static final byte[] NO_ARGUMENTS = {};
  private static final Evaluator ALWAYS = row -> true;
  private static final Branch.Term NO_TERM = new Branch.Term(List.of(), null, "");

  /** One of the view's {@link Inputs}. Error messages name {@code feature}, which reads it. */
  private record Input(
      int filter,
      List<Evaluator> arguments,
      List<ValueType> types,
      boolean needsValues,
      String feature) {}

  private final View view;
  private final Inputs distinctInputs;
  private final Evaluator where;
  private final List<Evaluator> keys;
  private final List<Evaluator> filters = new ArrayList<>();
  private final List<Input> inputs = new ArrayList<>();
  private final List<List<Expression>> groupKeys;
  private final List<List<Evaluator>> openGroupKeys;
  private final @Nullable RowRanking ranking;
  private final boolean[] passed;
  private final ByteWriter encoded = new ByteWriter();
  private @Nullable String failure;

  public Projection(View view, Branch branch, ClassLoader userCode) {
    this.view = view;
    distinctInputs = Inputs.of(view);
    where = open(branch.where(), userCode);
    keys = branch.keys().stream().map(key -> key.open(userCode)).toList();
    groupKeys = branch.groupKeys();
    openGroupKeys =
        groupKeys.stream()
            .map(columns -> columns.stream().map(column -> column.open(userCode)).toList())
            .toList();
    ranking =
        view.nesting().ranked() == null ? null : new RowRanking(view.measures().get(0).call());
    List<String> filterTexts = new ArrayList<>();
    for (int index : distinctInputs.examples()) {
      Measure measure = view.measures().get(index);
      boolean counts = branch.terms().containsKey(index);
      Branch.Term term = branch.terms().getOrDefault(index, NO_TERM);
      Expression filter = term.filter();
      String text = !counts ? "FALSE" : filter == null ? "" : filter.canonical();
      if (!filterTexts.contains(text)) {
        filterTexts.add(text);
        filters.add(counts ? open(filter, userCode) : row -> false);
      }
      inputs.add(
          new Input(
              filterTexts.indexOf(text),
              term.arguments().stream().map(argument -> argument.open(userCode)).toList(),
              measure.call().argumentTypes(),
              Inputs.needsValues(measure.call()),
              featureOf(inputs.size())));
    }
    passed = new boolean[filters.size()];
  }

  /**
   * Returns what the event contributes to the view, or null if the view's WHERE does not hold or a
   * key column is NULL. If the WHERE or a key column throws, the event is left out of the view. If
   * a filter or an argument throws, the event is left out of the measures that use it. In both
   * cases, {@link #failure} says why.
   */
  public @Nullable AggregateInput project(@Nullable Object[] row, long time) {
    failure = null;
    String key = key(row);
    if (key == null) {
      return null;
    }
    byte[] @Nullable [] values = new byte[inputs.size() + groupKeys.size()][];
    if (!encodeGroupKeys(row, values)) {
      return null;
    }
    for (int i = 0; i < passed.length; i++) {
      passed[i] = passes(i, row);
    }
    for (int i = 0; i < inputs.size(); i++) {
      Input input = inputs.get(i);
      try {
        values[i] = passed[input.filter()] ? encode(input, row) : null;
      } catch (RuntimeException | StackOverflowError thrownBySql) {
        fail(input.feature(), thrownBySql);
      }
    }
    return new AggregateInput(key, time, values);
  }

  /** Describes the first expression that threw in the last {@link #project}, or returns null. */
  public @Nullable String failure() {
    return failure;
  }

  /**
   * Returns whether an event from before {@code asOf}, or a row that then exists, counts in the
   * measure at that time.
   */
  public boolean counts(AggregateInput event, int measure, long asOf) {
    TimeWindow window = view.measures().get(measure).window();
    return event.inputs()[distinctInputs.ofMeasure().get(measure)] != null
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

  /**
   * Unlike the view's key, the key of an inner group can be NULL. Returns false if a column throws.
   */
  private boolean encodeGroupKeys(@Nullable Object[] row, byte[] @Nullable [] values) {
    try {
      for (int level = 0; level < groupKeys.size(); level++) {
        encoded.clear();
        List<Expression> columns = groupKeys.get(level);
        for (int i = 0; i < columns.size(); i++) {
          ValueCodec.writeNullable(
              columns.get(i).type(), openGroupKeys.get(level).get(i).evaluate(row), encoded);
        }
        values[inputs.size() + level] = encoded.toArray();
      }
      return true;
    } catch (RuntimeException | StackOverflowError thrownBySql) {
      fail("GROUP BY", thrownBySql);
      return false;
    }
  }

  /**
   * A ranked row keeps its NULLs. A column that throws is NULL too, so that the event still has its
   * row number.
   */
  private byte[] encodeRow(RowRanking rows, Input input, @Nullable Object[] row) {
    @Nullable Object[] values = new Object[input.arguments().size()];
    for (int i = 0; i < values.length; i++) {
      try {
        values[i] = input.arguments().get(i).evaluate(row);
      } catch (RuntimeException | StackOverflowError thrownBySql) {
        fail("ROW_NUMBER", thrownBySql);
      }
    }
    rows.write(values, encoded);
    return encoded.toArray();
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

  private void fail(String location, Throwable cause) {
    if (failure == null) {
      // Java's regular expressions recurse for each repetition of a group.
      failure =
          location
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
                    .anyMatch(index -> distinctInputs.ofMeasure().get(index) == input))
        .map(Feature::qualifier)
        .findFirst()
        .orElse("an aggregate");
  }

  private byte @Nullable [] encode(Input input, @Nullable Object[] row) {
    encoded.clear();
    if (ranking != null) {
      return encodeRow(ranking, input, row);
    }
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
