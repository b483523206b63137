package dev.footfall.sql;

import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueType;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlNode;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.sql.parser.ddl.SqlCreateFunction;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluator;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluatorFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Wraps the Flink table environment that validates one definitions file, infers its types and
 * generates its code. It never runs a job.
 */
final class Planner {
  private static final String OWN_FUNCTION = "footfall$";

  private final TableEnvironment flink;
  private final StandIns standIns;
  private final Map<String, ValueType> aggregateTypes = new HashMap<>();
  private final Map<String, LogicalType> expressionTypes = new HashMap<>();
  private final Map<String, String> functionNames = new HashMap<>();
  private final ClassLoader userCode;
  private final Map<Set<ValueType>, Optional<ValueType>> commonTypes = new HashMap<>();
  private @Nullable ExpressionEvaluatorFactory evaluators;

  Planner(ZoneId zone, ClassLoader userCode, ModelSource models) {
    this.userCode = userCode;
    flink =
        TableEnvironment.create(
            EnvironmentSettings.newInstance().inStreamingMode().withClassLoader(userCode).build());
    flink.getConfig().setLocalTimeZone(zone);
    standIns = new StandIns(models, true);
    flink.loadModule("footfall", standIns);
    flink.useModules("footfall", "core");
  }

  ZoneId zone() {
    return flink.getConfig().getLocalTimeZone();
  }

  /** Has Flink validate a CREATE statement, and remember what it creates. */
  void declare(Statement statement) {
    if (statement.tree() instanceof SqlCreateFunction function) {
      standIns.yielding(UserFunctions.nameOf(function));
    }
    try {
      flink.executeSql(statement.text());
    } catch (RuntimeException | AssertionError failure) {
      throw FlinkCompileException.ofStatement(statement, failure);
    }
  }

  /**
   * Has Flink validate an event table, and returns its schema. {@link #standInForEvents} then hides
   * the table behind a view with the same columns, so that queries are validated without a
   * connector.
   */
  ResolvedSchema declareEvents(Statement statement, String name, boolean temporary) {
    declare(statement);
    String path = SqlText.name(name);
    ResolvedSchema events = flink.from(path).getResolvedSchema();
    if (temporary) {
      flink.dropTemporaryTable(path);
    }
    return events;
  }

  /** Each column has its declared type here, even if it is computed in a wider one. */
  void standInForEvents(String name, List<Column> columns, ResolvedSchema declared) {
    String cells =
        columns.stream()
            .map(
                column ->
                    nullOf(declaredType(column, declared)) + " AS " + SqlText.name(column.name()))
            .collect(Collectors.joining(", "));
    flink.createTemporaryView(SqlText.name(name), flink.sqlQuery("SELECT " + cells));
  }

  /** Makes a function of ours callable, and returns the name to call it by. */
  String register(ScalarFunction function) {
    return functionNames.computeIfAbsent(
        function.functionIdentifier(),
        unused -> {
          String name = OWN_FUNCTION + functionNames.size();
          flink.createTemporarySystemFunction(name, function);
          return name;
        });
  }

  static boolean callsOwnFunction(SqlNode node) {
    return StringUtils.startsWithIgnoreCase(Trees.name(node), OWN_FUNCTION);
  }

  /** The result type of one of Flink's own aggregates. */
  ValueType typeOf(AggregateFunction function, List<ValueType> arguments) {
    String name = function.sqlName();
    String cells = arguments.isEmpty() ? "*" : nullOf(arguments.get(0));
    return aggregateTypes.computeIfAbsent("SELECT " + name + "(" + cells + ")", this::typeOfColumn);
  }

  /**
   * Returns the type that a UNION ALL gives a column whose parts have these types, if there is one.
   */
  Optional<ValueType> commonType(Set<ValueType> types) {
    if (types.size() == 1) {
      return types.stream().findFirst();
    } else if (types.stream().map(ValueType::numeric).distinct().count() > 1) {
      // Flink's validation lets a number stand beside a time, but it cannot convert one.
      return Optional.empty();
    }
    return commonTypes.computeIfAbsent(
        types,
        unused -> {
          String union =
              types.stream()
                  .map(type -> "SELECT " + nullOf(type))
                  .collect(Collectors.joining(" UNION ALL "));
          try {
            return Optional.of(typeOfColumn(union));
          } catch (ValidationException | TableException mismatch) {
            return Optional.empty();
          }
        });
  }

  private ValueType typeOfColumn(String query) {
    return FlinkTypes.fromFlink(
        flink.sqlQuery(query).getResolvedSchema().getColumnDataTypes().get(0).getLogicalType());
  }

  LogicalType typeOf(String expression, List<DataTypes.Field> inputs) {
    RowType row = (RowType) DataTypes.ROW(inputs).getLogicalType();
    return expressionTypes.computeIfAbsent(
        row.asSerializableString() + expression,
        unused ->
            ((TableEnvironmentInternal) flink)
                .getParser()
                .parseSqlExpression(expression, row, null)
                .getOutputDataType()
                .getLogicalType());
  }

  /** Returns the code of an expression, or empty if the code that Flink generates is not valid. */
  Optional<ExpressionEvaluator> generate(
      String expression, ValueType type, List<DataTypes.Field> inputs) {
    if (evaluators == null) {
      evaluators = EvaluatorProbe.factoryOf(flink);
    }
    // Flink's array functions build an Object[], which it would fail to cast to an Integer[].
    DataType result = FlinkTypes.toFlink(type);
    ExpressionEvaluator code =
        evaluators.createEvaluator(
            expression,
            type.kind() == ValueType.Kind.ARRAY ? result.bridgedTo(List.class) : result,
            inputs.toArray(DataTypes.Field[]::new));
    String source = GeneratedJava.rename(code);
    return GeneratedJava.compiles(source, userCode) ? Optional.of(code) : Optional.empty();
  }

  private static ValueType declaredType(Column column, ResolvedSchema schema) {
    return schema
        .getColumn(column.name())
        .map(declared -> FlinkTypes.fromFlink(declared.getDataType().getLogicalType()))
        .orElse(column.type());
  }

  private static String nullOf(ValueType type) {
    return "CAST(NULL AS " + type + ")";
  }
}
