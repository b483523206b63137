package dev.footfall.sql;

import dev.footfall.schema.ModelFile;
import dev.footfall.scoring.Scorer;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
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

  /**
   * Checks a call against the lengths of the arrays that are written out in it, as ARRAY[a, b]. The
   * type of an array does not give its length.
   */
  void checkLengths(SqlCall call, Function<SqlNode, Optional<ValueType>> types) {
    List<ValueType> values = new ArrayList<>();
    for (SqlNode argument : call.getOperandList().subList(1, call.operandCount())) {
      Optional<ValueType> type = types.apply(argument);
      if (type.isEmpty()) {
        return;
      } else if (argument.getKind() == SqlKind.ARRAY_VALUE_CONSTRUCTOR) {
        values.addAll(
            Collections.nCopies(((SqlCall) argument).operandCount(), type.get().child(0)));
      } else {
        values.add(type.get());
      }
    }
    String path = call.<SqlLiteral>operand(0).getValueAs(String.class);
    try {
      Scorer.typeOf(read(path), values);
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
