package dev.footfall.scoring;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Describes the decision trees of a model that do not say which branch a missing value takes.
 * scikit-learn sends a NaN left or right at each split, but skl2onnx exports its decision trees and
 * forests with every NaN going right (onnx/sklearn-onnx#1253). The score of such a row would differ
 * from Python's.
 *
 * <p>Whether a NULL argument reaches the trees depends on the steps before them, such as an imputer
 * for some columns. The model is therefore opened with the trees' inputs as extra outputs, which
 * {@link Scorer} checks for NaN.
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

  // Field numbers in onnx.proto.
  private static final int MODEL_PRODUCER = 2;
  private static final int MODEL_GRAPH = 7;
  private static final int MODEL_METADATA = 14;
  private static final int METADATA_KEY = 1;
  private static final int GRAPH_NODE = 1;
  private static final int GRAPH_OUTPUT = 12;
  private static final int OUTPUT_NAME = 1;
  private static final int NODE_INPUT = 1;
  private static final int NODE_OUTPUT = 2;
  private static final int NODE_OPERATOR = 4;
  private static final int NODE_ATTRIBUTE = 5;
  private static final int ATTRIBUTE_NAME = 1;
  private static final int ATTRIBUTE_INTS = 8;
  private static final int ATTRIBUTE_STRINGS = 9;

  /**
   * Finds such trees in a model. Malformed bytes give no trees, so that ONNX Runtime reports what
   * is wrong with them.
   */
  static UnroutedTrees in(byte[] bytes) {
    try {
      ProtoMessage model = new ProtoMessage(bytes);
      boolean suspect =
          model.text(MODEL_PRODUCER).equals("skl2onnx")
              && model
                  .messages(MODEL_METADATA)
                  .noneMatch(entry -> entry.text(METADATA_KEY).equals(KEPT));
      List<ProtoMessage> nodes =
          suspect
              ? model.messages(MODEL_GRAPH).flatMap(graph -> graph.messages(GRAPH_NODE)).toList()
              : List.of();
      return new UnroutedTrees(
          nodes.stream()
              .filter(UnroutedTrees::isUnrouted)
              .map(node -> node.text(NODE_INPUT))
              .distinct()
              .toList(),
          nodes.stream().anyMatch(node -> IMPUTERS.contains(node.text(NODE_OPERATOR))));
    } catch (IllegalArgumentException malformed) {
      return new UnroutedTrees(List.of(), false);
    }
  }

  /** The names of the outputs that {@link #exposedIn} adds. */
  List<String> outputs() {
    return inputs.stream().map(input -> OUTPUT_PREFIX + input).toList();
  }

  /**
   * Returns the model with the trees' inputs as extra outputs. Appending is enough, because
   * Protocol Buffers merges a second graph message into the first.
   */
  byte[] exposedIn(byte[] model) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(model.length);
    out.writeBytes(model);
    for (String input : inputs) {
      String output = OUTPUT_PREFIX + input;
      out.writeBytes(
          ProtoMessage.field(
              MODEL_GRAPH,
              ProtoMessage.field(
                  GRAPH_NODE,
                  ProtoMessage.field(NODE_INPUT, input),
                  ProtoMessage.field(NODE_OUTPUT, output),
                  ProtoMessage.field(NODE_OPERATOR, "Identity")),
              ProtoMessage.field(GRAPH_OUTPUT, ProtoMessage.field(OUTPUT_NAME, output))));
    }
    return out.toByteArray();
  }

  /**
   * Looks only at trees that split with BRANCH_LEQ. XGBoost's trees split with BRANCH_LT, and may
   * correctly send every NaN the same way.
   */
  private static boolean isUnrouted(ProtoMessage node) {
    return TREES.contains(node.text(NODE_OPERATOR))
        && attribute(node, "nodes_modes")
            .flatMap(modes -> modes.texts(ATTRIBUTE_STRINGS))
            .anyMatch("BRANCH_LEQ"::equals)
        && attribute(node, "nodes_missing_value_tracks_true")
            .noneMatch(directions -> directions.hasNonZero(ATTRIBUTE_INTS));
  }

  private static Stream<ProtoMessage> attribute(ProtoMessage node, String name) {
    return node.messages(NODE_ATTRIBUTE)
        .filter(attribute -> attribute.text(ATTRIBUTE_NAME).equals(name));
  }
}
