package dev.footfall.sql;

import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.View;
import dev.footfall.scoring.UnroutedNullException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Warns of scores that will be NULL for some keys only because their model's export does not say
 * how its trees handle a missing value.
 */
public final class PredictWarnings {
  private PredictWarnings() {}

  /**
   * Returns the warnings. It evaluates each score over no events, where every aggregate that can be
   * NULL is NULL.
   */
  public static List<String> of(Definitions definitions, ClassLoader userCode) {
    List<String> warnings = new ArrayList<>();
    for (View view : definitions.views()) {
      for (Feature feature : view.features()) {
        if (feature.value().canonical().contains(PredictDefinition.NAME)
            && meetsUnroutedNull(view, feature, userCode)) {
          warnings.add(
              ("%s of %s is NULL whenever one of its model's inputs is, since skl2onnx has left out where the trees send a missing value."
                      + " Export the model with sql/models/export.py, or train and score it with the NULLs replaced, as by COALESCE(x, 0).")
                  .formatted(feature.qualifier(), view.name()));
        }
      }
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
}
