package dev.footfall.sql;

import dev.footfall.schema.EventTable.Field;
import dev.footfall.schema.Metadata;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlNode;
import org.apache.flink.sql.parser.ddl.SqlCreateTable;
import org.apache.flink.sql.parser.ddl.SqlTableColumn;
import org.apache.flink.sql.parser.ddl.SqlTableColumn.SqlComputedColumn;
import org.apache.flink.sql.parser.ddl.SqlTableColumn.SqlMetadataColumn;
import org.apache.flink.sql.parser.ddl.constraint.SqlTableConstraint;

/** Parses and checks the {@code PRIMARY KEY} of a table, which makes it a keyed table. */
final class PrimaryKey {
  private final SqlCreateTable table;
  private final List<SqlNode> written;

  PrimaryKey(SqlCreateTable table) {
    this.table = table;
    List<SqlTableConstraint> constraints = table.getFullConstraints();
    constraints.forEach(PrimaryKey::checkForm);
    if (constraints.size() > 1) {
      throw new CompileException(
          constraints.get(1),
          "a table has one primary key; list its columns, as in PRIMARY KEY (shop_id, order_id) NOT ENFORCED");
    }
    written = constraints.isEmpty() ? List.of() : constraints.get(0).getColumns().getList();
    written.forEach(this::checkDeclared);
  }

  /** Returns the names of the key's columns, of which an event table has none. */
  List<String> columns() {
    return written.stream().map(SqlNode::toString).toList();
  }

  /** Flink refuses a key on a METADATA column, so it is given such a table without its key. */
  Statement forFlink(Statement statement) {
    if (written.stream()
        .noneMatch(name -> declared(name).orElseThrow() instanceof SqlMetadataColumn)) {
      return statement;
    }
    String text =
        "CREATE %s TABLE %s (%s) WITH ('connector' = 'footfall')"
            .formatted(
                table.isTemporary() ? "TEMPORARY" : "",
                SqlText.exact(table.getTableName()),
                table.getColumnList().stream()
                    .map(SqlText::exact)
                    .collect(Collectors.joining(", ")));
    return new Statement(statement.line(), text, table, false);
  }

  void check(List<Field> fields) {
    for (SqlNode name : written) {
      Field field =
          fields.stream().filter(it -> it.name().equals(name.toString())).findFirst().orElseThrow();
      if (!field.type().scalar()) {
        throw new CompileException(
            name,
            "a primary key cannot be %s; declare its parts as columns, with 'fields.<column>'"
                .formatted(field.type()));
      } else if (field.isMetadata() && !Metadata.isKey(field.source())) {
        throw new CompileException(
            name,
            name + " cannot be in the primary key, which is read from the record's value or key");
      }
    }
  }

  private static void checkForm(SqlTableConstraint constraint) {
    if (!constraint.isPrimaryKey()) {
      throw new CompileException(
          constraint,
          "remove UNIQUE. For rows that change, write PRIMARY KEY (...) NOT ENFORCED; to drop repeated events, declare the column event_id");
    } else if (constraint.isEnforced()) {
      throw new CompileException(
          constraint,
          "write NOT ENFORCED after the PRIMARY KEY, as in Flink. Each record then replaces the row of its key; to drop repeated events, declare the column event_id instead");
    }
  }

  private void checkDeclared(SqlNode name) {
    Optional<SqlTableColumn> column = declared(name);
    if (column.isEmpty()) {
      throw new CompileException(
          name, "the primary key names '" + name + "', which is not a column of the table");
    } else if (column.get() instanceof SqlComputedColumn) {
      throw new CompileException(
          name,
          name
              + " is computed, so it cannot be in the primary key; list the columns that it reads");
    } else if (columns().stream().filter(name.toString()::equals).count() > 1) {
      throw new CompileException(name, "the primary key names " + name + " twice");
    }
  }

  private Optional<SqlTableColumn> declared(SqlNode name) {
    return table.getColumnList().stream()
        .map(SqlTableColumn.class::cast)
        .filter(column -> column.getName().getSimple().equals(name.toString()))
        .findFirst();
  }
}
