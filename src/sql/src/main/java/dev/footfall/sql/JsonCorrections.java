package dev.footfall.sql;

import dev.footfall.scalar.JsonScalar;
import dev.footfall.value.ValueType;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.flink.table.api.JsonValueOnEmptyOrError;

/**
 * Replaces JSON_VALUE where it returns a number or a BOOLEAN. Flink only casts the parser's Java
 * object, so it fails on 10 for a DOUBLE, and has no code for the other types of numbers.
 */
record JsonCorrections(Corrector corrector) {
  // The operands are the document, the path, RETURNING and the type. Each clause that follows is
  // NULL, ERROR or DEFAULT and its value, and then the condition.
  private static final int TYPE = 3;

  private record Clause(JsonValueOnEmptyOrError behavior, SqlNode fallback) {}

  Optional<SqlNode> rewrite(SqlCall call) {
    if (!Trees.name(call).equals("JSON_VALUE")) {
      return Optional.empty();
    }
    return corrector
        .types()
        .of(call)
        .filter(type -> type.numeric() || type.equals(ValueType.BOOLEAN))
        .map(type -> replace(call, type));
  }

  private SqlNode replace(SqlCall call, ValueType type) {
    corrector.corrects(true);
    Clause empty = clause(call, "EMPTY");
    Clause error = clause(call, "ERROR");
    return corrector.call(
        new JsonScalar(type, empty.behavior(), error.behavior()),
        type,
        true,
        call.operand(0),
        call.operand(1),
        cast(empty.fallback(), call),
        cast(error.fallback(), call));
  }

  private static Clause clause(SqlCall call, String condition) {
    List<SqlNode> operands = call.getOperandList();
    SqlNode nothing = SqlLiteral.createNull(call.getParserPosition());
    int next = TYPE + 1;
    while (next < operands.size()) {
      JsonValueOnEmptyOrError behavior =
          JsonValueOnEmptyOrError.valueOf(Trees.symbol(operands.get(next++)));
      SqlNode fallback =
          behavior == JsonValueOnEmptyOrError.DEFAULT ? operands.get(next++) : nothing;
      if (Trees.symbol(operands.get(next++)).equals(condition)) {
        return new Clause(behavior, fallback);
      }
    }
    return new Clause(JsonValueOnEmptyOrError.NULL, nothing);
  }

  private SqlNode cast(SqlNode fallback, SqlCall call) {
    SqlCall cast =
        SqlStdOperatorTable.CAST.createCall(
            call.getParserPosition(), fallback, call.<SqlNode>operand(TYPE));
    return new NumberCorrections(corrector).rewrite(cast).orElse(cast);
  }
}
