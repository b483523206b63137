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
import java.util.Optional;
import java.util.function.Function;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluator;
import org.apache.flink.util.SerializedValue;

/**
 * Compiles scalar expressions over one kind of row, which is an event, a {@link GroupRow} or a
 * {@link RankedRow}. The row's columns are called cells here. Each distinct expression is compiled
 * once.
 */
final class ExpressionCompiler {
  private static final int MAX_QUOTED_LENGTH = 200;

  private final Planner planner;
  private final UserFunctions functions;
  private final Warnings warnings;
  private final Map<String, ColumnReference> cells = new HashMap<>();
  private final Map<String, Expression> compiled = new HashMap<>();

  /** By canonical text, so that a computed column has the traits of its expression. */
  private final Map<String, Traits> traits = new HashMap<>();

  private final boolean grouped;

  ExpressionCompiler(Planner planner, UserFunctions functions, Warnings warnings, boolean grouped) {
    this.grouped = grouped;
    this.planner = planner;
    this.functions = functions;
    this.warnings = warnings;
  }

  /** Returns a new compiler for a view's group row, which has no cells yet. */
  ExpressionCompiler overNewRow() {
    return new ExpressionCompiler(planner, functions, warnings, true);
  }

  UsedModels models() {
    return functions.models();
  }

  /** Appends a cell to the row. */
  void add(String name, ValueType type, String canonical) {
    cells.put(name, new ColumnReference(cells.size(), type, canonical));
  }

  void add(String name, Traits known, String canonical) {
    add(name, known.computed(), canonical);
    traits.put(canonical, known);
  }

  /** Returns the traits of a cell, or of an expression that this compiler has returned. */
  Traits traits(Expression expression) {
    return traits.getOrDefault(expression.canonical(), Traits.of(expression.type()));
  }

  boolean has(String name) {
    return cells.containsKey(name);
  }

  ColumnReference cell(String name) {
    return Objects.requireNonNull(cells.get(name), name);
  }

  String canonical(SqlNode expression) {
    return canonical(expression, Map.of());
  }

  /** Returns the canonical text, in which some cells, by name, have other texts than their own. */
  String canonical(SqlNode expression, Map<String, String> texts) {
    refuseStars(expression);
    return new CanonicalForm(name -> texts.getOrDefault(name, cell(name).canonical()), functions)
        .of(expression);
  }

  /** Compiles a key or a feature, which is stored with its declared type. */
  Expression compileStored(SqlNode expression) {
    Expression value = compile(expression);
    ValueType declared = traits(value).declared();
    return declared.equals(value.type()) ? value : new Narrowed(value, declared);
  }

  /**
   * Compiles an expression, whose type may be wider than its declared one. Every identifier in it
   * must be the name of a cell.
   */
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

  /** Has Flink check the types in an expression, without generating its code. */
  void validate(SqlNode expression) {
    refuseStars(expression);
    Map<String, Expression> inputs = new LinkedHashMap<>();
    SqlNode piece = withInputs(expression, inputs);
    Typing types =
        new Typing(planner, name -> traits(Objects.requireNonNull(inputs.get(name))).declared());
    SqlNode tree = new LongLists(planner, types).rewrite(piece);
    ExpressionSize.checkPiece(tree);
    try {
      planner.typeOf(SqlText.exact(tree), fields(inputs, Traits::declared));
    } catch (RuntimeException | AssertionError failure) {
      throw FlinkCompileException.at(Trees.line(expression), failure);
    }
  }

  Expression condition(SqlNode expression) {
    return condition(expression, expression);
  }

  /** Compiles a condition that has been rewritten. A message quotes it as it was written. */
  Expression condition(SqlNode expression, SqlNode written) {
    Expression condition = compile(expression);
    if (!condition.type().equals(ValueType.BOOLEAN)) {
      throw new CompileException(
          expression, SqlText.readable(written) + " is " + condition.type() + ", not a condition");
    }
    return condition;
  }

  private Expression generate(SqlNode expression) {
    Map<String, Expression> inputs = new LinkedHashMap<>();
    SqlNode piece = withInputs(expression, inputs);
    Function<String, Traits> input = name -> traits(Objects.requireNonNull(inputs.get(name)));
    Typing types = new Typing(planner, input.andThen(Traits::declared));
    SqlNode tree = new LongLists(planner, types).rewrite(piece);
    String canonical = canonical(expression);
    String quoted = StringUtils.abbreviate(SqlText.readable(expression), MAX_QUOTED_LENGTH);
    ExpressionSize.checkPiece(tree);
    try {
      ValueType declared = typeOf(tree, fields(inputs, Traits::declared));
      Trees.walk(tree)
          .filter(UsedModels::isCall)
          .forEach(call -> models().checkLengths((SqlCall) call, types::of));
      new WholeDivisions(types, warnings).warn(tree);
      Corrector corrector = new Corrector(planner, input);
      SqlNode rewritten = corrector.rewrite(tree);
      List<DataTypes.Field> fields = fields(inputs, Traits::computed);
      ValueType type = typeOf(rewritten, fields);
      traits.put(canonical, corrector.traits(rewritten, declared, type));
      ExpressionEvaluator code =
          planner
              .generate(SqlText.exact(rewritten), type, fields)
              .orElseThrow(() -> new IllegalArgumentException(FlinkCompileException.NO_CODE));
      return new GeneratedExpression(
          type, canonical, quoted, List.copyOf(inputs.values()), new SerializedValue<>(code));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    } catch (RuntimeException failure) {
      throw FlinkCompileException.at(Trees.line(expression), failure);
    }
  }

  /**
   * Collects the cells that the expression reads. If it is large, the parts that it repeats are
   * compiled on their own, and become inputs too.
   */
  private SqlNode withInputs(SqlNode expression, Map<String, Expression> inputs) {
    ExpressionSize size = new ExpressionSize(expression);
    return Trees.rewrite(
        expression,
        node -> {
          if (node instanceof SqlIdentifier name) {
            inputs.put(name.getSimple(), cell(name.getSimple()));
          } else if (size.isPiece(node)) {
            String name = "piece$" + inputs.size();
            inputs.put(name, compile(node));
            return Optional.of(new SqlIdentifier(name, node.getParserPosition()));
          }
          return Optional.empty();
        });
  }

  private List<DataTypes.Field> fields(
      Map<String, Expression> inputs, Function<Traits, ValueType> type) {
    return inputs.entrySet().stream()
        .map(
            input ->
                DataTypes.FIELD(
                    input.getKey(), FlinkTypes.toFlink(type.apply(traits(input.getValue())))))
        .toList();
  }

  private ValueType typeOf(SqlNode tree, List<DataTypes.Field> fields) {
    return FlinkTypes.fromFlink(planner.typeOf(SqlText.exact(tree), fields));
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
