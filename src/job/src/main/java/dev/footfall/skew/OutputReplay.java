package dev.footfall.skew;

import dev.footfall.eval.RequestEvaluator;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.RequestView.Lookup;
import dev.footfall.feature.RequestView.Scoring;
import dev.footfall.feature.RequestView.Step;
import dev.footfall.schema.Expression;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Judges the outputs of one request view, once the inputs have their verdicts. An output is wrong
 * if it does not follow from the served inputs, or if it changes when the wrong inputs are
 * corrected. It is stale if it changes only when the stale ones are too.
 */
final class OutputReplay {
  /** Receives the verdict on one output of one row. */
  @FunctionalInterface
  interface Sink {
    void accept(int row, int output, Verdict verdict, @Nullable Object expected);
  }

  /** One row's outputs, and for each the reason to doubt it, if there is one. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Result(@Nullable Object[] values, @Nullable Doubt[] doubts) {}

  private final RequestView view;
  private final RequestEvaluator evaluator;

  /** The cells that depend on a model. */
  private final BitSet scored = new BitSet();

  private final boolean chained;

  OutputReplay(RequestView view, ClassLoader userCode) {
    this.view = view;
    evaluator = new RequestEvaluator(view, userCode);
    view.steps().stream()
        .filter(Scoring.class::isInstance)
        .forEach(step -> scored.set(step.cell()));
    chained =
        view.rounds().stream().skip(1).flatMap(List::stream).anyMatch(Lookup.class::isInstance);
  }

  /** Adds and returns the rows that the request would have read, if its joins had been current. */
  List<Read> addMissingReads(RequestCheck request) {
    List<Read> missing = new ArrayList<>();
    if (chained && has(request, verdict -> !verdict.equals(Verdict.SAME))) {
      evaluate(request, Verdict.WRONG::equals, missing);
      evaluate(request, OutputReplay::isJudged, missing);
    }
    return missing;
  }

  void judge(RequestCheck request, Sink sink) {
    List<Result> served = evaluate(request, verdict -> false, null);
    List<Result> corrected =
        has(request, Verdict.WRONG::equals)
            ? evaluate(request, Verdict.WRONG::equals, null)
            : served;
    List<Result> expected =
        has(request, Verdict.Stale.class::isInstance)
            ? evaluate(request, OutputReplay::isJudged, null)
            : corrected;
    for (int output = 0; output < view.outputs().size(); output++) {
      Expression value = view.outputs().get(output).value();
      boolean tolerant = value.cells().anyMatch(scored::get);
      for (int row = 0; row < served.size(); row++) {
        int column = output;
        Object logged = request.outputs.get(row)[output];
        Predicate<Result> agrees =
            result -> SameValue.holds(value.type(), logged, result.values()[column], tolerant);
        Verdict verdict =
            verdict(served.get(row), corrected.get(row), expected.get(row), output, agrees);
        sink.accept(row, output, verdict, expected.get(row).values()[output]);
      }
    }
  }

  private static Verdict verdict(
      Result served, Result corrected, Result expected, int output, Predicate<Result> agrees) {
    Doubt doubt = served.doubts()[output];
    if (doubt == Doubt.NOT_LOGGED || doubt == Doubt.ERASED) {
      return new Verdict.Unjudged(doubt);
    } else if (!agrees.test(served) || !agrees.test(corrected)) {
      return Verdict.WRONG;
    }
    doubt = doubt != null ? doubt : expected.doubts()[output];
    if (doubt != null) {
      return new Verdict.Unjudged(doubt);
    }
    return agrees.test(expected) ? Verdict.SAME : new Verdict.Stale(0);
  }

  private static boolean isJudged(Verdict verdict) {
    return !(verdict instanceof Verdict.Unjudged);
  }

  private static boolean has(RequestCheck request, Predicate<Verdict> wanted) {
    return request.reads.values().stream()
        .flatMap(read -> Arrays.stream(read.verdicts))
        .anyMatch(verdict -> verdict != null && wanted.test(verdict));
  }

  /**
   * Computes the outputs from the served inputs, some of them replaced with their expected values.
   *
   * @param missing receives a new read for each key that the request lacks, unless it is null
   */
  private List<Result> evaluate(
      RequestCheck request, Predicate<Verdict> replaced, @Nullable List<Read> missing) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    request.requests.forEach(columns -> rows.add(evaluator.row(columns, request.now)));
    List<@Nullable Doubt[]> doubts = new ArrayList<>();
    rows.forEach(row -> doubts.add(new @Nullable Doubt[row.length]));
    for (Step step : view.steps()) {
      if (step instanceof Scoring scoring) {
        evaluator.score(scoring, rows);
      }
      for (int i = 0; i < rows.size(); i++) {
        @Nullable Doubt[] ofRow = doubts.get(i);
        Doubt inherited = doubt(step.arguments().stream(), ofRow);
        if (step instanceof Lookup lookup) {
          int end = lookup.cell() + view.input(lookup).columns().size();
          Arrays.fill(ofRow, lookup.cell(), end, inherited);
          List<String> key = evaluator.key(lookup, rows.get(i));
          if (key != null) {
            fill(lookup, find(request, lookup, key, missing), replaced, rows.get(i), ofRow);
          }
        } else {
          ofRow[step.cell()] = inherited;
        }
      }
    }
    List<Result> results = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      @Nullable Doubt[] ofOutputs = new Doubt[view.outputs().size()];
      for (int output = 0; output < ofOutputs.length; output++) {
        ofOutputs[output] = doubt(Stream.of(view.outputs().get(output).value()), doubts.get(i));
      }
      results.add(new Result(evaluator.outputs(rows.get(i)), ofOutputs));
    }
    return results;
  }

  private @Nullable Read find(
      RequestCheck request, Lookup lookup, List<String> key, @Nullable List<Read> missing) {
    Read read = request.reads.get(new RequestCheck.RowName(view.input(lookup).name(), key));
    if (read == null && missing != null) {
      missing.add(request.addRead(view.input(lookup), key));
    }
    return read;
  }

  private void fill(
      Lookup lookup,
      @Nullable Read read,
      Predicate<Verdict> replaced,
      @Nullable Object[] row,
      @Nullable Doubt[] doubts) {
    for (int column = 0; column < view.input(lookup).columns().size(); column++) {
      int cell = lookup.cell() + column;
      Verdict verdict = read == null ? null : read.verdicts[column];
      if (read == null
          || verdict == null
          || (read.served == null && !replaced.test(Verdict.WRONG))) {
        doubts[cell] = Doubt.NOT_LOGGED;
        continue;
      }
      // A score that is within the tolerance stays as it was served.
      boolean keep = verdict.equals(Verdict.SAME) || !replaced.test(verdict);
      row[cell] = read.served != null && keep ? read.served[column] : read.expected[column];
      if (verdict instanceof Verdict.Unjudged unjudged) {
        doubts[cell] = unjudged.doubt();
      }
    }
  }

  /** Of several doubts, those that also rule out the served inputs come first. */
  private static @Nullable Doubt doubt(Stream<Expression> expressions, @Nullable Doubt[] cells) {
    return expressions
        .flatMapToInt(Expression::cells)
        .mapToObj(cell -> cells[cell])
        .filter(Objects::nonNull)
        .reduce((one, other) -> other == Doubt.NOT_LOGGED || other == Doubt.ERASED ? other : one)
        .orElse(null);
  }
}
