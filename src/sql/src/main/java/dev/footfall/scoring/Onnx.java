package dev.footfall.scoring;

import static dev.footfall.scoring.ProtoMessage.field;

import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Reads and edits the graph of an ONNX file. The numbers are those of onnx.proto's fields. */
final class Onnx {
  static final int MODEL_PRODUCER = 2;
  static final int MODEL_GRAPH = 7;
  static final int MODEL_METADATA = 14;
  static final int METADATA_KEY = 1;
  static final int GRAPH_NODE = 1;
  static final int GRAPH_INITIALIZER = 5;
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
  static final int TENSOR_SHAPE = 1;
  static final int TENSOR_NAME = 8;

  private static final int ATTRIBUTE_INT = 3;
  private static final int ATTRIBUTE_TENSOR = 5;
  private static final int ATTRIBUTE_TYPE = 20;
  private static final int TENSOR_TYPE = 2;
  private static final int TENSOR_LONGS = 7;

  // The values of ATTRIBUTE_TYPE and TENSOR_TYPE.
  private static final int IS_INT = 2;
  private static final int IS_TENSOR = 4;
  private static final int OF_LONGS = 7;

  private Onnx() {}

  /**
   * If not, the bytes may be in ONNX Runtime's own format, or it will say what is wrong with them.
   */
  static boolean isModel(byte[] bytes) {
    try {
      return nodes(new ProtoMessage(bytes)).findAny().isPresent();
    } catch (IllegalArgumentException malformed) {
      return false;
    }
  }

  static Stream<ProtoMessage> nodes(ProtoMessage model) {
    return model.messages(MODEL_GRAPH).flatMap(graph -> graph.messages(GRAPH_NODE));
  }

  static Stream<ProtoMessage> attribute(ProtoMessage node, String name) {
    return node.messages(NODE_ATTRIBUTE)
        .filter(attribute -> attribute.text(ATTRIBUTE_NAME).equals(name));
  }

  static long integer(ProtoMessage node, String attribute, long byDefault) {
    return attribute(node, attribute)
        .map(found -> found.integers(ATTRIBUTE_INT).findFirst().orElse(0))
        .findFirst()
        .orElse(byDefault);
  }

  static ProtoMessage node(String operator, String output, String... inputs) {
    ProtoMessage node = new ProtoMessage(field(NODE_OPERATOR, operator));
    for (String input : inputs) {
      node = node.plus(field(NODE_INPUT, input));
    }
    return node.plus(field(NODE_OUTPUT, output));
  }

  static ProtoMessage castToLong(String output, String input) {
    return node("Cast", output, input)
        .plus(attributeOf("to", IS_INT, field(ATTRIBUTE_INT, OF_LONGS)));
  }

  static ProtoMessage constant(String output, long value) {
    byte[] tensor =
        field(ATTRIBUTE_TENSOR, field(TENSOR_TYPE, OF_LONGS), field(TENSOR_LONGS, value));
    return node("Constant", output).plus(attributeOf("value", IS_TENSOR, tensor));
  }

  private static byte[] attributeOf(String name, int type, byte[] value) {
    return field(NODE_ATTRIBUTE, field(ATTRIBUTE_NAME, name), field(ATTRIBUTE_TYPE, type), value);
  }

  static ProtoMessage withGraph(ProtoMessage model, UnaryOperator<ProtoMessage> edit) {
    return model.replacing(MODEL_GRAPH, graph -> Stream.of(edit.apply(graph)));
  }

  /**
   * Returns the model with a tensor as a further output. Appending is enough, because Protocol
   * Buffers merges a second graph message into the first.
   */
  static ProtoMessage withOutput(ProtoMessage model, String tensor) {
    return model.plus(field(MODEL_GRAPH, field(GRAPH_OUTPUT, field(VALUE_NAME, tensor))));
  }

  /** Returns the model with a copy of a tensor as a further output. */
  static ProtoMessage withOutput(ProtoMessage model, String tensor, String output) {
    byte[] copy = field(GRAPH_NODE, node("Identity", output, tensor).toArray());
    return withOutput(model.plus(field(MODEL_GRAPH, copy)), output);
  }
}
