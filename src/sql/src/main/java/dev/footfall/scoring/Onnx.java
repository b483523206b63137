package dev.footfall.scoring;

import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Reads and edits the graph of an ONNX file. The numbers are those of onnx.proto's fields. */
final class Onnx {
  static final int MODEL_PRODUCER = 2;
  static final int MODEL_GRAPH = 7;
  static final int MODEL_METADATA = 14;
  static final int METADATA_KEY = 1;
  static final int GRAPH_NODE = 1;
  static final int GRAPH_OUTPUT = 12;
  static final int GRAPH_VALUE = 13;
  static final int VALUE_NAME = 1;
  static final int NODE_INPUT = 1;
  static final int NODE_OUTPUT = 2;
  static final int NODE_OPERATOR = 4;
  static final int NODE_ATTRIBUTE = 5;
  static final int ATTRIBUTE_NAME = 1;
  static final int ATTRIBUTE_INTS = 8;
  static final int ATTRIBUTE_STRINGS = 9;

  private Onnx() {}

  static Stream<ProtoMessage> nodes(ProtoMessage model) {
    return model.messages(MODEL_GRAPH).flatMap(graph -> graph.messages(GRAPH_NODE));
  }

  static Stream<ProtoMessage> attribute(ProtoMessage node, String name) {
    return node.messages(NODE_ATTRIBUTE)
        .filter(attribute -> attribute.text(ATTRIBUTE_NAME).equals(name));
  }

  static ProtoMessage withGraph(ProtoMessage model, UnaryOperator<ProtoMessage> edit) {
    return model.replacing(MODEL_GRAPH, graph -> Stream.of(edit.apply(graph)));
  }

  /**
   * Returns the model with a tensor as a further output. Appending is enough, because Protocol
   * Buffers merges a second graph message into the first.
   */
  static ProtoMessage withOutput(ProtoMessage model, String tensor, String output) {
    return model.plus(
        ProtoMessage.field(
            MODEL_GRAPH,
            ProtoMessage.field(
                GRAPH_NODE,
                ProtoMessage.field(NODE_INPUT, tensor),
                ProtoMessage.field(NODE_OUTPUT, output),
                ProtoMessage.field(NODE_OPERATOR, "Identity")),
            ProtoMessage.field(GRAPH_OUTPUT, ProtoMessage.field(VALUE_NAME, output))));
  }

  /** Returns the model with encoders that give zeros for an unknown category, and do not fail. */
  static ProtoMessage withLenientEncoders(ProtoMessage model) {
    UnaryOperator<ProtoMessage> lenient =
        node ->
            node.text(NODE_OPERATOR).equals("OneHotEncoder")
                ? node.without(NODE_ATTRIBUTE, ATTRIBUTE_NAME, "zeros")
                : node;
    return withGraph(
        model, graph -> graph.replacing(GRAPH_NODE, node -> Stream.of(lenient.apply(node))));
  }
}
