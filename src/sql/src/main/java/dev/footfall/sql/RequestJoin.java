package dev.footfall.sql;

import dev.footfall.schema.Column;
import dev.footfall.schema.Expression;
import dev.footfall.sql.Relation.Output;
import dev.footfall.value.ValueType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Flattens a request view's join with a stored view or a keyed table. */
final class RequestJoin {
  static final String USAGE = "LEFT JOIN user_profile AS u ON u.user_id = r.user_id";

  private final RequestCells cells;
  private final Scope left;
  private final SqlJoin join;
  private final RequestInput input;
  private final String alias;

  /** One for each of the input's parts, with the name of its cell. */
  private final List<Output> columns;

  private final JoinCondition condition;

  RequestJoin(RequestQuery left, SqlJoin join, RequestInput input) {
    this.cells = left.cells();
    this.left = left.scope();
    this.join = join;
    this.input = input;
    List<SqlNode> aliases = Unnests.aliased(join.getRight());
    alias = aliases.size() < 2 ? input.name() : aliases.get(1).toString();
    SqlParserPos at = join.getRight().getParserPosition();
    columns =
        Relation.of(input.parts().stream().map(RequestInput.Part::name).toList(), List.of())
            .renamed(aliases.stream().skip(2).toList())
            .columns()
            .stream()
            .map(
                column ->
                    new Output(
                        column.name(),
                        new SqlIdentifier(cells.reserve(alias + "." + column.name()), at),
                        0))
            .toList();
    condition = new JoinCondition(this.left, join, alias, columns);
  }

  RequestQuery flatten() {
    checkForm();
    List<SqlNode> terms = condition.terms();
    try {
      addCells(key(terms));
    } catch (CompileException error) {
      // A term that has a column inlined starts where that column is defined.
      int line = Trees.line(join.getRight());
      throw error.line() < line
          ? new CompileException(line, String.valueOf(error.getMessage()))
          : error;
    }
    Scope both = left.with(alias, new Relation(columns, List.of(), List.of()));
    return new RequestQuery(
        cells, new Scope(both.parts(), both.from().selecting(condition.merged(columns))));
  }

  private List<Expression> key(List<SqlNode> terms) {
    List<Expression> key = input.keys().stream().map(column -> keyColumn(column, terms)).toList();
    if (!terms.isEmpty()) {
      throw new CompileException(
          terms.get(0),
          "the ON may only equate the key of %s, (%s). Remove %s, and write CASE WHEN %3$s THEN ... END around the columns that it should hide"
              .formatted(input.name(), keyNames(), readable(terms.get(0))));
    }
    return key;
  }

  private void checkForm() {
    if (join.getJoinType() != JoinType.LEFT || join.isNatural() || join.getCondition() == null) {
      throw new CompileException(
          join.getRight(),
          "a request view answers each row of a request once, so write LEFT JOIN %s with its key (%s) in an ON, as in %s"
              .formatted(input.name(), keyNames(), USAGE));
    } else if (left.parts().containsKey(alias)) {
      throw new CompileException(
          join.getRight(),
          "the name '" + alias + "' is used twice in this FROM; give each part its own with AS");
    }
  }

  private String keyNames() {
    return input.keys().stream().map(Column::name).collect(Collectors.joining(", "));
  }

  /** Takes a key column's term out of the ON, and returns its value in the column's own type. */
  private Expression keyColumn(Column key, List<SqlNode> terms) {
    int part = input.parts().stream().map(RequestInput.Part::name).toList().indexOf(key.name());
    Output column = columns.get(part);
    SqlNode written = condition.takeKey(column, terms).orElseThrow(() -> partial(column));
    Expression value = cells.compile(written);
    ValueType type = key.type();
    if (type.numeric() && value.type().numeric()) {
      return type.integral() && type.equals(value.type()) ? value : new NumericKey(value, type);
    } else if (type.kind() != value.type().kind()) {
      throw condition.mismatch(written, readable(written), cells.declaredType(value), key);
    }
    return value;
  }

  /** Writes a part of the ON for advice. Without their aliases, its columns may be ambiguous. */
  private String readable(SqlNode expression) {
    Map<String, SqlNode> qualified = new HashMap<>();
    for (Map.Entry<String, List<Output>> each : left.parts().entrySet()) {
      String part = each.getKey();
      for (Output column : each.getValue()) {
        if (!part.isEmpty() && column.value() instanceof SqlIdentifier cell) {
          qualified.put(
              cell.toString(), new SqlIdentifier(List.of(part, column.name()), SqlParserPos.ZERO));
        }
      }
    }
    return cells.readable(
        Trees.rewrite(
            expression,
            node ->
                node instanceof SqlIdentifier cell
                    ? Optional.ofNullable(qualified.get(cell.toString()))
                    : Optional.empty()));
  }

  private CompileException partial(Output missing) {
    return new CompileException(
        join.getRight(),
        "the ON must equate the whole key of %s, (%s), with expressions of the request or of earlier joins; add AND %s.%s = ..., with that column alone on its side%s"
            .formatted(
                input.name(),
                keyNames(),
                alias,
                missing.name(),
                input.keyed()
                    ? ""
                    : ". To look up fewer columns, add a view that groups by those"));
  }

  private void addCells(List<Expression> key) {
    String lookup = CanonicalForm.fingerprint(input.name(), cells.digest(key));
    List<String> keyNames = input.keys().stream().map(Column::name).toList();
    for (int i = 0; i < columns.size(); i++) {
      RequestInput.Part part = input.parts().get(i);
      String name = columns.get(i).value().toString();
      Column stored = part.stored();
      if (stored == null) {
        cells.addViewKey(name, key, keyNames.indexOf(part.name()));
      } else {
        cells.add(
            name,
            part.traits(),
            "stored(" + CanonicalForm.fingerprint(lookup, stored.name(), part.meaning()) + ")",
            new RequestCell.Joined(input, lookup, key, stored));
      }
    }
  }
}
