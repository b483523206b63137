package dev.footfall.sql;

import dev.footfall.schema.Column;
import dev.footfall.schema.Constant;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Field;
import dev.footfall.schema.Expression;
import dev.footfall.schema.NamedExpression;
import dev.footfall.value.ValueType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlNode;
import org.apache.flink.sql.parser.ddl.SqlCreateTable;
import org.apache.flink.sql.parser.ddl.SqlTableColumn;
import org.apache.flink.sql.parser.ddl.SqlTableColumn.SqlComputedColumn;
import org.apache.flink.sql.parser.ddl.SqlTableColumn.SqlMetadataColumn;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.types.logical.LogicalType;

/** Compiles {@code CREATE TABLE}, and adds its columns to the event row. */
record TableCompiler(
    Statement statement, SqlCreateTable table, Planner planner, ExpressionCompiler eventRow) {
  private static final List<String> REQUIRED =
      List.of(EventTable.USER_ID, EventTable.EVENT_TYPE, EventTable.EVENT_TIME);
  private static final List<String> IDENTIFIERS =
      List.of(EventTable.USER_ID, EventTable.EVENT_TYPE, EventTable.EVENT_ID);

  EventTable compile(ZoneId zone) {
    refuseClauses(statement, table, "the event table");
    String name = Names.simple(table.getTableName());
    TableOptions options = new TableOptions(statement.line(), table);
    PrimaryKey key = new PrimaryKey(table);
    ResolvedSchema schema =
        planner.declareEvents(key.forFlink(statement), name, table.isTemporary());
    List<Field> fields = fields(schema, options, key.columns());
    key.check(fields);
    options.checkMappings(fields.stream().map(Field::name).toList());
    EventTable events =
        new EventTable(
            name,
            options.topic(),
            options.format(),
            zone,
            fields,
            computed(name, fields),
            options.decoding(),
            key.columns(),
            List.of());
    for (String required : REQUIRED) {
      if (!keyed() && events.indexOf(required) < 0) {
        throw missing(required);
      }
    }
    options.checkDecoding(events);
    planner.standInForEvents(name, events.columns(), schema);
    return events;
  }

  private boolean keyed() {
    return !table.getFullConstraints().isEmpty();
  }

  private boolean isTime(String column) {
    return column.equals(EventTable.EVENT_TIME)
        || (keyed() && column.equals(EventTable.VERSION_TIME));
  }

  private CompileException missing(String column) {
    String type = column.equals(EventTable.EVENT_TIME) ? "TIMESTAMP_LTZ(3)" : "STRING";
    return new CompileException(
        statement.line(),
        ("the event table needs the column %1$s %2$s. If the records call it something else,"
                + " add 'fields.%1$s' = 'that name' to the options. A table of rows that change needs a PRIMARY KEY instead")
            .formatted(column, type));
  }

  /** Refuses what no kind of table may have. */
  static void refuseClauses(Statement statement, SqlCreateTable table, String kind) {
    if (table.getClass() != SqlCreateTable.class
        || !table.getPartitionKeyList().isEmpty()
        || table.getDistribution() != null) {
      throw new CompileException(
          statement.line(),
          kind + " takes only columns and options, with no LIKE, AS, PARTITIONED or DISTRIBUTED");
    } else if (table.getWatermark().isPresent()) {
      throw new CompileException(
          table.getWatermark().get().getEventTimeColumnName(),
          "remove the WATERMARK: Footfall keeps its own clock, and counts late events");
    }
    Set<String> names = new HashSet<>();
    for (SqlNode node : table.getColumnList().getList()) {
      SqlTableColumn column = (SqlTableColumn) node;
      if (!names.add(column.getName().getSimple())) {
        throw new CompileException(
            column.getName(), "the column " + column.getName() + " is declared twice");
      }
    }
  }

  private List<Field> fields(ResolvedSchema schema, TableOptions options, List<String> key) {
    List<Field> fields = new ArrayList<>();
    ColumnSources sources = new ColumnSources(options);
    for (SqlTableColumn column : columns(SqlTableColumn.class)) {
      if (column instanceof SqlComputedColumn) {
        continue;
      }
      String name = column.getName().getSimple();
      ValueType type =
          fieldType(
              column,
              schema.getColumn(name).orElseThrow().getDataType().getLogicalType(),
              keyed()
                  ? key.contains(name) || name.equals(EventTable.VERSION_TIME)
                  : REQUIRED.contains(name));
      String source = sources.of(column, type);
      checkType(column, new Column(name, type));
      fields.add(new Field(name, type, source));
      eventRow.add(name, type, "field(" + SqlText.literal(source) + ", " + type + ")");
    }
    sources.checkKeyColumns(fields.stream().map(Field::name).toList());
    return fields;
  }

  private static ValueType fieldType(SqlTableColumn column, LogicalType type, boolean required) {
    String name = column.getName().getSimple();
    if (!type.isNullable() && !required) {
      throw new CompileException(
          column.getName(),
          "NOT NULL would not be enforced; remove it, and write WHERE "
              + name
              + " IS NOT NULL in the views");
    }
    if (column instanceof SqlMetadataColumn && type.asSummaryString().contains("BYTES")) {
      throw new CompileException(
          column.getName(), "write STRING in place of BYTES; keys and headers are read as text");
    }
    return typeOf(column, type);
  }

  static ValueType typeOf(SqlTableColumn column, LogicalType type) {
    try {
      return FlinkTypes.fromFlink(type);
    } catch (IllegalArgumentException unsupported) {
      throw FlinkCompileException.at(Trees.line(column.getName()), unsupported);
    }
  }

  private List<NamedExpression> computed(String tableName, List<Field> fields) {
    Relation physical = Relation.of(fields.stream().map(Field::name).toList(), List.of());
    List<NamedExpression> computed = new ArrayList<>();
    for (SqlComputedColumn column : columns(SqlComputedColumn.class)) {
      String name = column.getName().getSimple();
      if (isTime(name)) {
        throw new CompileException(
            column.getName(),
            "%1$s cannot be computed. Declare it TIMESTAMP_LTZ(3), and say where and how it is written with 'fields.%1$s' and 'event-time.format'"
                .formatted(name));
      }
      SqlNode resolved = new Scope(tableName, physical).resolve(column.getExpr());
      Expression value = eventRow.compile(resolved);
      checkType(column, new Column(name, value.type()));
      computed.add(new NamedExpression(name, value));
      eventRow.add(name, value.type(), value.canonical());
    }
    if (!keyed() && !eventRow.has(EventTable.EVENT_TYPE)) {
      Constant type = new Constant(tableName);
      computed.add(new NamedExpression(EventTable.EVENT_TYPE, type));
      eventRow.add(EventTable.EVENT_TYPE, type.type(), type.canonical());
    }
    return computed;
  }

  private void checkType(SqlTableColumn where, Column column) {
    ValueType type = column.type();
    if (isTime(column.name()) && !type.equals(ValueType.INSTANT)) {
      throw new CompileException(
          where.getName(),
          column.name()
              + " is "
              + type
              + "; declare it TIMESTAMP_LTZ(3), which reads epoch numbers and ISO 8601 text");
    } else if ((keyed()
            ? column.name().equals(EventTable.USER_ID)
            : IDENTIFIERS.contains(column.name()))
        && !type.equals(ValueType.STRING)
        && !type.integral()) {
      throw new CompileException(
          where.getName(), column.name() + " is " + type + "; make it a STRING or a whole number");
    }
  }

  private <T extends SqlTableColumn> List<T> columns(Class<T> kind) {
    return table.getColumnList().stream().filter(kind::isInstance).map(kind::cast).toList();
  }
}
