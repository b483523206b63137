package dev.footfall.sql;

import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.Expression;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.util.SerializedValue;

/**
 * Compiles scalar expressions over one kind of row, which is either an event or a view's {@link
 * GroupRow}. The row's columns are called cells here. Each distinct expression is compiled once.
 */
final class ExpressionCompiler {
  private final Planner planner;
  private final UserFunctions functions;
  private final Map<String, ColumnReference> cells = new HashMap<>();
  private final Map<String, Expression> compiled = new HashMap<>();

  private final boolean grouped;

  ExpressionCompiler(Planner planner, UserFunctions functions, boolean grouped) {
    this.grouped = grouped;
    this.planner = planner;
    this.functions = functions;
  }

  /** Returns a new compiler for a view's group row, which has no cells yet. */
  ExpressionCompiler overNewRow() {
    return new ExpressionCompiler(planner, functions, true);
  }

  UsedModels models() {
    return functions.models();
  }

  /** Appends a cell to the row. */
  void add(String name, ValueType type, String canonical) {
    cells.put(name, new ColumnReference(cells.size(), type, canonical));
  }

  ColumnReference cell(String name) {
    return Objects.requireNonNull(cells.get(name), name);
  }

  String canonical(SqlNode expression) {
    refuseStars(expression);
    return new CanonicalForm(name -> cell(name).canonical(), functions).of(expression);
  }

  /** Compiles an expression. Every identifier in it must be the name of a cell. */
  Expression compile(SqlNode expression) {
    refuseStars(expression);
    if (expression instanceof SqlIdentifier name) {
      return cell(name.getSimple());
    }
    Determinism.require(expression);
    if (!models().hashes(expression).isEmpty() && !grouped) {
      throw new CompileException(
          expression,
          "PREDICT scores a view's features, so it stands around aggregates or after the GROUP BY, not in a key, a filter or an argument");
    }
    // computeIfAbsent would fail, because generating an expression may compile its parts.
    String text = SqlText.exact(expression);
    Expression result = compiled.get(text);
    if (result == null) {
      result = generate(expression);
      compiled.put(text, result);
    }
    return result;
  }

  Expression condition(SqlNode expression) {
    Expression condition = compile(expression);
    if (!condition.type().equals(ValueType.BOOLEAN)) {
      throw new CompileException(
          expression,
          SqlText.readable(expression) + " is " + condition.type() + ", not a condition");
    }
    return condition;
  }

  private Expression generate(SqlNode expression) {
    String sql = SqlText.exact(new LongLists(planner, this).rewrite(expression));
    Map<String, ColumnReference> inputs = new LinkedHashMap<>();
    Trees.walk(expression)
        .filter(SqlIdentifier.class::isInstance)
        .map(name -> ((SqlIdentifier) name).getSimple())
        .forEach(name -> inputs.put(name, cell(name)));
    List<DataTypes.Field> fields =
        inputs.entrySet().stream()
            .map(
                input ->
                    DataTypes.FIELD(input.getKey(), FlinkTypes.toFlink(input.getValue().type())))
            .toList();
    try {
      ValueType type = FlinkTypes.fromFlink(planner.typeOf(sql, fields));
      return new GeneratedExpression(
          type,
          canonical(expression),
          List.copyOf(inputs.values()),
          new SerializedValue<>(planner.generate(sql, type, fields)));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    } catch (RuntimeException failure) {
      throw FlinkCompileException.at(Trees.line(expression), failure);
    }
  }

  /** Rejects {@code *} as a value. A function that takes it is most likely a misspelt COUNT. */
  private static void refuseStars(SqlNode expression) {
    for (SqlNode node : Trees.walk(expression).toList()) {
      if (Trees.isStar(node)) {
        throw new CompileException(node, "* is not a value; name a column, or write COUNT(*)");
      } else if (node instanceof SqlCall call
          && call.getOperator() instanceof SqlFunction
          && call.getOperandList().stream().anyMatch(Trees::isStar)) {
        throw new CompileException(
            node, Trees.name(node) + " cannot take *; name a column, or write COUNT(*)");
      }
    }
  }
}
