package dev.footfall.scoring;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A node that turns a tensor of probabilities into one map for each row. Building and reading the
 * maps costs more than most models do, so the model is opened without it.
 *
 * @param columns the column of the tensor for each class, in the order of the classes' labels
 */
record ZipMap(String input, String output, List<Integer> columns) {
  static List<ZipMap> in(ProtoMessage model) {
    return Onnx.nodes(model)
        .filter(node -> node.text(Onnx.NODE_OPERATOR).equals("ZipMap"))
        .map(
            node ->
                new ZipMap(node.text(Onnx.NODE_INPUT), node.text(Onnx.NODE_OUTPUT), columns(node)))
        .toList();
  }

  /** Returns the model with the tensor as an output, in place of the maps. */
  ProtoMessage removedFrom(ProtoMessage model) {
    ProtoMessage rest =
        Onnx.withGraph(
            model,
            graph ->
                graph
                    .without(Onnx.GRAPH_NODE, Onnx.NODE_OUTPUT, output)
                    .without(Onnx.GRAPH_OUTPUT, Onnx.VALUE_NAME, output)
                    .without(Onnx.GRAPH_VALUE, Onnx.VALUE_NAME, output));
    return Onnx.withOutput(rest, input, output);
  }

  private static List<Integer> columns(ProtoMessage node) {
    List<String> words =
        Onnx.attribute(node, "classlabels_strings")
            .flatMap(labels -> labels.texts(Onnx.ATTRIBUTE_STRINGS))
            .toList();
    List<Long> numbers =
        Onnx.attribute(node, "classlabels_int64s")
            .flatMap(labels -> labels.integers(Onnx.ATTRIBUTE_INTS).boxed())
            .toList();
    return words.isEmpty() ? order(numbers) : order(words);
  }

  private static <T extends Comparable<T>> List<Integer> order(List<T> labels) {
    return IntStream.range(0, labels.size())
        .boxed()
        .sorted(Comparator.comparing(labels::get))
        .toList();
  }
}
