package dev.footfall.scoring;

import java.util.List;
import java.util.Set;

/**
 * Describes the decision trees of a model that do not say which branch a missing value takes.
 * scikit-learn sends a NaN left or right at each split, but skl2onnx exports its decision trees and
 * forests with every NaN going right (onnx/sklearn-onnx#1253). The score of such a row would differ
 * from Python's.
 *
 * <p>Whether a NULL argument reaches the trees depends on the steps before them, such as an imputer
 * for some columns. The model is therefore opened with the trees' inputs as extra outputs, which
 * {@link Runner} checks for NaN.
 *
 * @param inputs the names of the tensors that those trees read
 * @param imputes whether any step of the model replaces missing values
 */
record UnroutedTrees(List<String> inputs, boolean imputes) {
  /**
   * The metadata key with which sql/models/export.py marks a model that keeps the NaN directions.
   */
  private static final String KEPT = "footfall.missing-values";

  private static final String OUTPUT_PREFIX = "footfall.tree-input.";
  private static final Set<String> TREES =
      Set.of("TreeEnsembleClassifier", "TreeEnsembleRegressor");
  private static final Set<String> IMPUTERS = Set.of("Imputer", "IsNaN");

  static UnroutedTrees in(ProtoMessage model) {
    boolean suspect =
        model.text(Onnx.MODEL_PRODUCER).equals("skl2onnx")
            && model
                .messages(Onnx.MODEL_METADATA)
                .noneMatch(entry -> entry.text(Onnx.METADATA_KEY).equals(KEPT));
    List<ProtoMessage> nodes = suspect ? Onnx.nodes(model).toList() : List.of();
    return new UnroutedTrees(
        nodes.stream()
            .filter(UnroutedTrees::isUnrouted)
            .map(node -> node.text(Onnx.NODE_INPUT))
            .distinct()
            .toList(),
        nodes.stream().anyMatch(node -> IMPUTERS.contains(node.text(Onnx.NODE_OPERATOR))));
  }

  /** The names of the outputs that {@link #exposedIn} adds. */
  List<String> outputs() {
    return inputs.stream().map(input -> OUTPUT_PREFIX + input).toList();
  }

  /** Returns the model with the trees' inputs as extra outputs. */
  ProtoMessage exposedIn(ProtoMessage model) {
    ProtoMessage exposed = model;
    for (String input : inputs) {
      exposed = Onnx.withOutput(exposed, input, OUTPUT_PREFIX + input);
    }
    return exposed;
  }

  /**
   * Looks only at trees that split with BRANCH_LEQ. XGBoost's trees split with BRANCH_LT, and may
   * correctly send every NaN the same way.
   */
  private static boolean isUnrouted(ProtoMessage node) {
    return TREES.contains(node.text(Onnx.NODE_OPERATOR))
        && Onnx.attribute(node, "nodes_modes")
            .flatMap(modes -> modes.texts(Onnx.ATTRIBUTE_STRINGS))
            .anyMatch("BRANCH_LEQ"::equals)
        && Onnx.attribute(node, "nodes_missing_value_tracks_true")
            .flatMapToLong(directions -> directions.integers(Onnx.ATTRIBUTE_INTS))
            .allMatch(direction -> direction == 0);
  }
}
