package dev.footfall.sql;

import dev.footfall.schema.Column;
import dev.footfall.schema.Expression;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;
import org.apache.flink.sql.parser.ddl.SqlCreateTable;
import org.apache.flink.sql.parser.ddl.SqlTableColumn;
import org.apache.flink.sql.parser.ddl.SqlTableColumn.SqlComputedColumn;
import org.apache.flink.sql.parser.ddl.SqlTableColumn.SqlMetadataColumn;
import org.apache.flink.sql.parser.ddl.SqlTableOption;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.types.logical.LogicalType;

/** Compiles the {@code CREATE TABLE} that declares what a caller sends. */
record RequestTableCompiler(
    Statement statement, SqlCreateTable table, CompileContext context, UserFunctions functions) {
  static final String CONNECTOR = "footfall-request";

  static boolean isOne(SqlNode statement) {
    return statement instanceof SqlCreateTable table
        && options(table)
            .anyMatch(option -> isConnector(option) && option.getValueString().equals(CONNECTOR));
  }

  RequestQuery compile() {
    refuseClauses();
    String name = Names.simple(table.getTableName());
    ResolvedSchema schema = context.planner().declareEvents(statement, name, table.isTemporary());
    List<Column> physical = new ArrayList<>();
    Set<String> required = new HashSet<>();
    for (SqlTableColumn declared : columns()) {
      if (!(declared instanceof SqlComputedColumn)) {
        String column = declared.getName().getSimple();
        LogicalType type = schema.getColumn(column).orElseThrow().getDataType().getLogicalType();
        physical.add(new Column(column, TableCompiler.typeOf(declared, type)));
        if (!type.isNullable()) {
          required.add(column);
        }
      }
    }
    RequestCells cells = new RequestCells(name, physical, required, context, functions);
    Scope sent = RequestQuery.of(cells, cells.columns()).as(name).scope();
    return RequestQuery.of(
        cells, columns().stream().map(column -> output(column, sent, cells)).toList());
  }

  private static Relation.Output output(SqlTableColumn column, Scope sent, RequestCells cells) {
    String name = column.getName().getSimple();
    if (!(column instanceof SqlComputedColumn computed)) {
      return sent.from().column(name).orElseThrow();
    }
    SqlNode value = sent.resolve(computed.getExpr());
    // An error is reported here, whether or not a view reads the column.
    Expression unused = cells.compile(value);
    return new Relation.Output(name, value, 0);
  }

  private void refuseClauses() {
    if (!table.getFullConstraints().isEmpty()) {
      throw new CompileException(
          table.getFullConstraints().get(0),
          "a request table stores no rows, so it has no PRIMARY KEY; to require a column, write NOT NULL");
    }
    TableCompiler.refuseClauses(statement, table, "a request table");
    for (SqlTableColumn column : columns()) {
      if (column instanceof SqlMetadataColumn) {
        throw new CompileException(
            column.getName(),
            "a request has no METADATA; declare a plain column, or write NOW() for its time");
      } else if (column instanceof SqlComputedColumn computed) {
        RequestRefusals.checkExpression(computed.getExpr());
      }
    }
    List<SqlTableOption> options = options(table).toList();
    if (options.size() > 1) {
      SqlTableOption other =
          options.stream().filter(it -> !isConnector(it)).findFirst().orElse(options.get(1));
      throw new CompileException(
          other.getKey(),
          "remove '%s': callers send a request table's rows, so its one option is 'connector' = '%s'"
              .formatted(other.getKeyString(), CONNECTOR));
    } else if (columns().stream().allMatch(SqlComputedColumn.class::isInstance)) {
      throw new CompileException(
          statement.line(), "declare the columns that a caller sends, as in (user_id STRING)");
    }
  }

  private List<SqlTableColumn> columns() {
    return table.getColumnList().stream().map(SqlTableColumn.class::cast).toList();
  }

  private static Stream<SqlTableOption> options(SqlCreateTable table) {
    return table.getPropertyList().getList().stream().map(SqlTableOption.class::cast);
  }

  private static boolean isConnector(SqlTableOption option) {
    return option.getKeyString().equals("connector");
  }
}
