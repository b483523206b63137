package dev.footfall.eval;

import dev.footfall.feature.BatchFunction;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.RequestView.Lookup;
import dev.footfall.feature.RequestView.Scoring;
import dev.footfall.feature.RequestView.Step;
import dev.footfall.schema.Expression;
import dev.footfall.schema.Expression.Evaluator;
import dev.footfall.value.Finite;
import dev.footfall.value.ValueText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Computes a request view. The server, training sets and the test driver share it, so they give the
 * same values for the same stored rows. An instance is for one thread.
 *
 * <p>An expression that throws, or gives NaN or an infinity, fails. An output or a key that fails
 * is NULL, and so is the score of a row with an argument that throws.
 *
 * <p>{@link #evaluate} does everything for one request. A batch job, which cannot look up keys one
 * request at a time, calls the other methods for each step.
 */
public final class RequestEvaluator {
  private final RequestView view;
  private final int width;
  private final List<List<Step>> rounds;
  private final IdentityHashMap<Step, Evaluator[]> arguments = new IdentityHashMap<>();
  private final IdentityHashMap<Step, BatchFunction.Evaluator> models = new IdentityHashMap<>();
  private final Evaluator[] outputs;
  private long failures;

  public RequestEvaluator(RequestView view, ClassLoader userCode) {
    this.view = view;
    width = view.cellTypes().size();
    rounds = view.rounds();
    for (Step step : view.steps()) {
      arguments.put(step, open(step.arguments(), userCode));
      if (step instanceof Scoring scoring) {
        models.put(step, scoring.model().open());
      }
    }
    outputs = open(view.outputs().stream().map(RequestView.Output::value).toList(), userCode);
  }

  private static Evaluator[] open(List<Expression> expressions, ClassLoader userCode) {
    return expressions.stream().map(each -> each.open(userCode)).toArray(Evaluator[]::new);
  }

  /**
   * Returns the outputs for each row of a request, in order. This is the per-request path.
   *
   * @param requests the values of the request's columns in each row
   */
  public List<@Nullable Object[]> evaluate(
      List<@Nullable Object[]> requests, long now, InputReader reader) {
    List<@Nullable Object[]> rows = new ArrayList<>(requests.size());
    requests.forEach(request -> rows.add(row(request, now)));
    RequestLookups lookups = new RequestLookups(view, reader);
    for (List<Step> round : rounds) {
      for (Step step : round) {
        if (step instanceof Lookup lookup) {
          for (int i = 0; i < rows.size(); i++) {
            lookups.add(lookup, key(lookup, rows.get(i)), rows.get(i), i);
          }
        }
      }
      lookups.read();
      for (Step step : round) {
        if (step instanceof Scoring scoring) {
          score(scoring, rows);
        }
      }
    }
    rows.replaceAll(this::outputs);
    return rows;
  }

  /** Returns a request row in which no step has filled its cells. */
  public @Nullable Object[] row(@Nullable Object[] request, long now) {
    @Nullable Object[] row = Arrays.copyOf(request, width);
    row[view.nowCell()] = Instant.ofEpochMilli(now);
    return row;
  }

  /** Returns the text of each key column, or null if one is NULL, so that the cells stay NULL. */
  public @Nullable List<String> key(Lookup lookup, @Nullable Object[] row) {
    Evaluator[] columns = argumentsOf(lookup);
    String[] key = new String[columns.length];
    for (int i = 0; i < key.length; i++) {
      Object value = value(columns[i], row);
      if (value == null) {
        return null;
      }
      key[i] = ValueText.format(value);
    }
    return List.of(key);
  }

  /** Returns what the model is given for a row, or null if one of those expressions throws. */
  public @Nullable Object @Nullable [] arguments(Scoring scoring, @Nullable Object[] row) {
    Evaluator[] inputs = argumentsOf(scoring);
    @Nullable Object[] values = new Object[inputs.length];
    try {
      for (int i = 0; i < values.length; i++) {
        values[i] = inputs[i].evaluate(row);
      }
      return values;
    } catch (RuntimeException | StackOverflowError thrownBySql) {
      failures++;
      return null;
    }
  }

  /** Scores the rows in one batch, and fills the step's cell in each. */
  public void score(Scoring scoring, List<@Nullable Object[]> rows) {
    List<@Nullable Object[]> scored = new ArrayList<>(rows.size());
    List<@Nullable Object[]> batch = new ArrayList<>(rows.size());
    for (@Nullable Object[] row : rows) {
      @Nullable Object[] values = arguments(scoring, row);
      if (values != null) {
        scored.add(row);
        batch.add(values);
      }
    }
    if (!batch.isEmpty()) {
      @Nullable Object[] scores = Objects.requireNonNull(models.get(scoring)).evaluate(batch);
      for (int i = 0; i < scores.length; i++) {
        @Nullable Object[] row = scored.get(i);
        row[scoring.cell()] = scores[i];
        failures += scores[i] == null ? 1 : 0;
      }
    }
  }

  /** Returns the outputs of a row in which every step has filled its cells. */
  public @Nullable Object[] outputs(@Nullable Object[] row) {
    @Nullable Object[] values = new Object[outputs.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = value(outputs[i], row);
    }
    return values;
  }

  /** Returns how many keys, scores and outputs have been NULL so far because they failed. */
  public long failures() {
    return failures;
  }

  private Evaluator[] argumentsOf(Step step) {
    return Objects.requireNonNull(arguments.get(step));
  }

  private @Nullable Object value(Evaluator expression, @Nullable Object[] row) {
    try {
      Object value = expression.evaluate(row);
      if (Finite.holds(value)) {
        return value;
      }
      failures++;
      return null;
    } catch (RuntimeException | StackOverflowError thrownBySql) {
      failures++;
      return null;
    }
  }
}
