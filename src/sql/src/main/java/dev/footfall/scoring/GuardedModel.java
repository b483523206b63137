package dev.footfall.scoring;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A model that says when it meets an unknown category or an id beyond its embeddings, where the
 * original fails. Requests can bring any number of those, and ONNX Runtime's Java binding never
 * frees the message of a run that fails.
 */
record GuardedModel(ProtoMessage model, List<Guard> guards) {
  private static final String PREFIX = "footfall.guard.";

  /** An output of integers. The original model refuses the batch if one is out of this range. */
  record Guard(String output, long min, long max) {}

  static GuardedModel of(ProtoMessage original) {
    Map<String, long[]> shapes = new HashMap<>();
    original
        .messages(Onnx.MODEL_GRAPH)
        .flatMap(graph -> graph.messages(Onnx.GRAPH_INITIALIZER))
        .forEach(
            it -> shapes.put(it.text(Onnx.TENSOR_NAME), it.integers(Onnx.TENSOR_SHAPE).toArray()));
    List<Guard> guards = new ArrayList<>();
    ProtoMessage model =
        Onnx.withGraph(
            original,
            graph ->
                graph.replacing(
                    Onnx.GRAPH_NODE,
                    node ->
                        switch (node.text(Onnx.NODE_OPERATOR)) {
                          case "OneHotEncoder" -> encoder(node, guards);
                          case "Gather" -> lookup(node, shapes, guards);
                          default -> Stream.of(node);
                        }));
    for (Guard guard : guards) {
      model = Onnx.withOutput(model, guard.output());
    }
    return new GuardedModel(model, guards);
  }

  /** The encoder gives zeros for an unknown category, so it has fewer ones than it has inputs. */
  private static Stream<ProtoMessage> encoder(ProtoMessage node, List<Guard> guards) {
    if (Onnx.integer(node, "zeros", 1) != 0) {
      return Stream.of(node);
    }
    String unknown = PREFIX + guards.size();
    guards.add(new Guard(unknown, 0, 0));
    return Stream.of(
        node.without(Onnx.NODE_ATTRIBUTE, Onnx.ATTRIBUTE_NAME, "zeros"),
        Onnx.node("Size", unknown + ".inputs", node.text(Onnx.NODE_INPUT)),
        Onnx.node("ReduceSum", unknown + ".sum", node.text(Onnx.NODE_OUTPUT)),
        Onnx.castToLong(unknown + ".ones", unknown + ".sum"),
        Onnx.node("Sub", unknown, unknown + ".inputs", unknown + ".ones"));
  }

  /** An id wraps around the end of a constant table. A negative one counts from the end already. */
  private static Stream<ProtoMessage> lookup(
      ProtoMessage node, Map<String, long[]> shapes, List<Guard> guards) {
    List<String> inputs = node.texts(Onnx.NODE_INPUT).toList();
    long[] table = shapes.getOrDefault(node.text(Onnx.NODE_INPUT), new long[0]);
    if (inputs.size() != 2
        || table.length == 0
        || table[0] <= 0
        || Onnx.integer(node, "axis", 0) != 0) {
      return Stream.of(node);
    }
    String ids = PREFIX + guards.size();
    guards.add(new Guard(ids, -table[0], table[0] - 1));
    return Stream.of(
        Onnx.castToLong(ids, inputs.get(1)),
        Onnx.constant(ids + ".size", table[0]),
        Onnx.node("Mod", ids + ".wrapped", ids, ids + ".size"),
        Onnx.node("Gather", node.text(Onnx.NODE_OUTPUT), inputs.get(0), ids + ".wrapped"));
  }
}
