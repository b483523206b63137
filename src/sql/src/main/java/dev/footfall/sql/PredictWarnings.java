package dev.footfall.sql;

import dev.footfall.eval.RequestEvaluator;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.View;
import dev.footfall.scoring.ModelCall;
import dev.footfall.scoring.UnroutedNullException;
import dev.footfall.value.ValueType;
import dev.footfall.window.ViewWindows;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Warns of scores that will be NULL for some keys only because their model's export does not say
 * how its trees handle a missing value.
 */
public final class PredictWarnings {
  private static final String CAUSE =
      " is NULL whenever one of its model's inputs is, since skl2onnx has left out where the trees send a missing value."
          + " Export the model with sql/models/export.py, or train and score it with the NULLs replaced, as by COALESCE(x, 0).";

  private PredictWarnings() {}

  /**
   * Returns the warnings. It evaluates each score over no events, where every aggregate that can be
   * NULL is NULL. A request has only its NOT NULL columns.
   */
  public static List<String> of(Definitions definitions, ClassLoader userCode) {
    List<String> warnings = new ArrayList<>();
    for (View view : definitions.views()) {
      for (Feature feature : view.features()) {
        if (feature.value().canonical().contains(PredictDefinition.NAME)
            && meetsUnroutedNull(view, feature, userCode)) {
          warnings.add(feature.qualifier() + " of " + view.name() + CAUSE);
        }
      }
    }
    for (RequestView view : definitions.requestViews()) {
      Set<String> hashes =
          view.models().isEmpty() ? Set.of() : modelsMeetingNulls(definitions, view, userCode);
      view.models().entrySet().stream()
          .filter(model -> hashes.contains(model.getValue()))
          .map(
              model ->
                  "PREDICT(%s, ...) in %s".formatted(SqlText.literal(model.getKey()), view.name()))
          .sorted()
          .forEach(
              call ->
                  warnings.add(
                      call
                          + CAUSE
                          + " If callers always send a column or a key, declare it NOT NULL."));
    }
    return warnings;
  }

  private static boolean meetsUnroutedNull(View view, Feature feature, ClassLoader userCode) {
    try {
      feature.value().open(userCode).evaluate(view.emptyGroupRow());
      return false;
    } catch (RuntimeException thrownBySql) {
      return ExceptionUtils.indexOfType(thrownBySql, UnroutedNullException.class) >= 0;
    }
  }

  /** Returns the hashes of a request view's models that meet such a NULL. */
  private static Set<String> modelsMeetingNulls(
      Definitions definitions, RequestView view, ClassLoader userCode) {
    RequestEvaluator evaluator = new RequestEvaluator(view, userCode);
    @Nullable Object[] request =
        view.request().stream()
            .map(column -> view.required().contains(column.name()) ? sample(column.type()) : null)
            .toArray();
    @Nullable Object[] row = evaluator.row(request, 0);
    Set<String> hashes = new HashSet<>();
    for (RequestView.Step step : view.steps()) {
      if (step instanceof RequestView.Lookup lookup) {
        RequestView.Input input = view.input(lookup);
        List<String> key = evaluator.key(lookup, row);
        if (key != null && !input.keyed()) {
          View stored = definitions.view(input.name()).withOnly(input.columnNames());
          @Nullable Object[] values = ViewWindows.keysOverNoEvents(stored, userCode).apply(key);
          System.arraycopy(values, 0, row, lookup.cell(), values.length);
        }
      } else if (step instanceof RequestView.Scoring scoring) {
        @Nullable Object[] values = evaluator.arguments(scoring, row);
        if (values != null
            && scoring.model() instanceof ModelCall call
            && call.meetsUnroutedNull(values)) {
          hashes.add(call.model().hash());
        }
        evaluator.score(scoring, List.<@Nullable Object[]>of(row));
      }
    }
    return hashes;
  }

  /** Returns a value for a NOT NULL column. It is not zero, because it may be a divisor. */
  private static Object sample(ValueType type) {
    return switch (type.kind()) {
      case BOOLEAN -> true;
      case TINYINT -> (byte) 1;
      case SMALLINT -> (short) 1;
      case INT -> 1;
      case BIGINT -> 1L;
      case FLOAT -> 1f;
      case DOUBLE -> 1d;
      case DECIMAL -> BigDecimal.valueOf(1, type.scale());
      case STRING -> "1";
      case DATE -> LocalDate.EPOCH;
      case TIME -> LocalTime.NOON;
      case TIMESTAMP -> LocalDate.EPOCH.atStartOfDay();
      case TIMESTAMP_LTZ -> Instant.EPOCH;
      case ARRAY -> List.of(sample(type.child(0)));
      case MAP -> Map.of();
      case ROW -> type.children().stream().map(PredictWarnings::sample).toList();
    };
  }
}
