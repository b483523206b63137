package dev.footfall.sql;

import dev.footfall.schema.ModelFile;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlNode;

/**
 * Caches the models that one definitions file uses. Each is read once, so that all its calls see
 * the same bytes.
 */
final class UsedModels implements ModelSource {
  private final ModelSource source;
  private final Map<String, ModelFile> byPath = new TreeMap<>();

  UsedModels(ModelSource source) {
    this.source = source;
  }

  static boolean isCall(SqlNode node) {
    return Trees.name(node).equals(PredictDefinition.NAME);
  }

  @Override
  public ModelFile read(String path) {
    return byPath.computeIfAbsent(path, source::read);
  }

  Map<String, ModelFile> all() {
    return byPath;
  }

  String hash(SqlCall call) {
    if (call.operandCount() < 2 || !(call.operand(0) instanceof SqlCharStringLiteral literal)) {
      throw new CompileException(call, PredictDefinition.USAGE);
    }
    String path = literal.getValueAs(String.class);
    try {
      return read(path).hash();
    } catch (IllegalArgumentException unusable) {
      throw new CompileException(call, PredictDefinition.complaint(path, unusable));
    }
  }

  /** Returns the hashes of the models that the expression calls, in order. */
  List<String> hashes(SqlNode expression) {
    return Trees.walk(expression)
        .filter(UsedModels::isCall)
        .map(call -> hash((SqlCall) call))
        .distinct()
        .toList();
  }
}
