package dev.footfall.erasure;

import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.schema.Join;
import dev.footfall.schema.UserField;
import dev.footfall.value.ValueType;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Says whether an expression over a table's row can contain the value of some fields. They are
 * fields of the table's own records, or the user fields of the tables that it joins.
 */
record FieldReach(EventTable table, Set<UserField> fields) {

  /** Returns the fields that name the users of the rows that a table joins. */
  static Set<UserField> joinedBy(EventTable table) {
    return table.joins().stream()
        .flatMap(join -> UserField.of(join.table()).stream())
        .collect(Collectors.toSet());
  }

  boolean includes(Expression expression) {
    if (expression.type().equals(ValueType.BOOLEAN)) {
      return false;
    }
    Set<UserField> joined = joinedBy(table);
    return fields.stream().anyMatch(field -> !joined.contains(field) && field.isReadBy(expression))
        || expression.cells().anyMatch(this::includesJoined);
  }

  private boolean includesJoined(int cell) {
    return table.joins().stream()
        .anyMatch(
            join ->
                join.columns().stream()
                    .anyMatch(column -> column.cell() == cell && includes(join, column.column())));
  }

  /** A column of the joined row's key also equals what the event looked up. */
  private boolean includes(Join join, int column) {
    EventTable keyed = join.table();
    int computed = column - keyed.fields().size();
    if (computed >= 0) {
      Expression value = keyed.computed().get(computed).value();
      return !value.type().equals(ValueType.BOOLEAN)
          && value.cells().anyMatch(cell -> cell < column && includes(join, cell));
    }
    EventTable.Field field = keyed.fields().get(column);
    int inKey = keyed.primaryKey().indexOf(field.name());
    return (inKey >= 0 && includes(join.keys().get(inKey)))
        || UserField.of(keyed).stream()
            .anyMatch(user -> fields.contains(user) && user.overlaps(field.source()));
  }
}
