package dev.footfall.sql;

import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Asks Flink for the types of the parts of one expression. A part whose type is known is shown to
 * Flink as a column, so typing every part of a long expression takes linear time.
 */
final class Typing {
  private final Planner planner;
  private final Function<String, ValueType> cells;
  private final IdentityHashMap<SqlNode, Optional<LogicalType>> known = new IdentityHashMap<>();

  Typing(Planner planner, Function<String, ValueType> cells) {
    this.planner = planner;
    this.cells = cells;
  }

  /** Returns empty for a part that has none of Footfall's types, such as NULL or an interval. */
  Optional<ValueType> of(SqlNode node) {
    if (node instanceof SqlIdentifier cell) {
      return Optional.of(cells.apply(cell.getSimple()));
    }
    try {
      return inFlink(node).map(FlinkTypes::fromFlink);
    } catch (IllegalArgumentException otherType) {
      return Optional.empty();
    }
  }

  boolean is(SqlNode node, ValueType.Kind... kinds) {
    return of(node).filter(type -> List.of(kinds).contains(type.kind())).isPresent();
  }

  boolean isWhole(SqlNode node) {
    return of(node).filter(ValueType::integral).isPresent();
  }

  boolean isIntervalOfMonths(SqlNode node) {
    return inFlink(node).filter(type -> type.is(LogicalTypeRoot.INTERVAL_YEAR_MONTH)).isPresent();
  }

  private Optional<LogicalType> inFlink(SqlNode node) {
    if (!known.containsKey(node)) {
      known.put(node, ask(node));
    }
    return known.getOrDefault(node, Optional.empty());
  }

  private Optional<LogicalType> ask(SqlNode node) {
    List<DataTypes.Field> columns = new ArrayList<>();
    SqlNode brief =
        Trees.rewrite(
            node,
            part ->
                part instanceof SqlIdentifier
                        || (part instanceof SqlCall && known.containsKey(part))
                    ? of(part).map(type -> column(part, type, columns))
                    : Optional.empty());
    try {
      return Optional.of(planner.typeOf(SqlText.exact(brief), columns));
    } catch (ValidationException notAValue) {
      return Optional.empty();
    }
  }

  private SqlNode column(SqlNode part, ValueType type, List<DataTypes.Field> columns) {
    String name = "part" + columns.size();
    boolean notNull =
        known.getOrDefault(part, Optional.empty()).filter(it -> !it.isNullable()).isPresent();
    DataType own = FlinkTypes.toFlink(type);
    columns.add(DataTypes.FIELD(name, notNull ? own.notNull() : own));
    return new SqlIdentifier(name, part.getParserPosition());
  }
}
