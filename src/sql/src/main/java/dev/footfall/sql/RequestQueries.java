package dev.footfall.sql;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.jspecify.annotations.Nullable;

/**
 * Holds the request tables and the views over them, and flattens a query by inlining its views,
 * subqueries and WITH clauses. {@link Relations} does the same for queries over events.
 */
final class RequestQueries {
  private final Map<String, RequestQuery> byName = new HashMap<>();
  private final Map<String, RequestInput> inputs = new TreeMap<>();

  void add(String name, RequestQuery query) {
    byName.put(name, query);
  }

  /** Makes a stored view or a keyed table joinable. */
  void add(RequestInput input) {
    inputs.put(input.name(), input);
  }

  /** Whether a query, or a part of a FROM clause, reads a request table or a view over one. */
  boolean isReadBy(SqlNode query) {
    return reads(query, byName.keySet());
  }

  private static boolean reads(@Nullable SqlNode node, Set<String> names) {
    if (node instanceof SqlIdentifier name) {
      return names.contains(name.names.get(name.names.size() - 1));
    } else if (node instanceof SqlSelect select) {
      return reads(select.getFrom(), names);
    } else if (node instanceof SqlJoin join) {
      return reads(join.getLeft(), names) || reads(join.getRight(), names);
    } else if (node instanceof SqlWith with) {
      Set<String> visible = new HashSet<>(names);
      for (SqlNode each : with.withList.getList()) {
        SqlWithItem item = (SqlWithItem) each;
        if (reads(item.query, visible)) {
          return true;
        }
        visible.remove(item.name.getSimple());
      }
      return reads(with.body, visible);
    } else if (node instanceof SqlCall call && call.isA(SqlKind.SET_QUERY)) {
      return call.getOperandList().stream().anyMatch(part -> reads(part, names));
    }
    return node instanceof SqlCall call
        && call.isA(Set.of(SqlKind.AS, SqlKind.SNAPSHOT, SqlKind.LATERAL, SqlKind.ORDER_BY))
        && reads(call.operand(0), names);
  }

  /** Flattens a query that {@link #isReadBy} has recognized, or a part of its FROM clause. */
  RequestQuery flatten(SqlNode node) {
    RequestRefusals.checkShape(node);
    if (node instanceof SqlSelect select && select.getFrom() != null) {
      return select(select, from(select.getFrom()));
    } else if (node instanceof SqlWith with) {
      return with(with);
    } else if (node instanceof SqlJoin join) {
      RequestQuery left = from(join.getLeft());
      return new RequestJoin(left, join, input(Unnests.aliased(join.getRight()).get(0))).flatten();
    } else if (node.getKind() == SqlKind.AS) {
      List<SqlNode> parts = Unnests.aliased(node);
      return flatten(parts.get(0))
          .named(parts.subList(2, parts.size()))
          .as(parts.get(1).toString());
    }
    String name = node instanceof SqlIdentifier table ? Names.simple(table) : "";
    RequestQuery found = byName.get(name);
    if (found == null) {
      throw new CompileException(
          node,
          "a query that reads a request table must start from it, as in FROM request AS r "
              + RequestJoin.USAGE
              + ". A stored view cannot read one, because requests are not stored");
    }
    return found.as(name);
  }

  /** A subquery with no alias needs distinct column names too. */
  private RequestQuery from(SqlNode part) {
    return part.isA(SqlKind.QUERY) ? flatten(part).named(List.of()) : flatten(part);
  }

  private RequestQuery with(SqlWith with) {
    RequestQueries inner = new RequestQueries();
    inner.byName.putAll(byName);
    inner.inputs.putAll(inputs);
    for (SqlNode node : with.withList.getList()) {
      SqlWithItem item = (SqlWithItem) node;
      if (!inner.isReadBy(item.query)) {
        throw new CompileException(
            item.name,
            "%s does not read the request. A request view looks up only stored rows, so make it a view of its own with CREATE VIEW, or join the view or keyed table itself"
                .formatted(item.name));
      }
      inner.add(
          item.name.getSimple(), inner.flatten(item.query).named(Relations.items(item.columnList)));
    }
    return inner.flatten(with.body);
  }

  private static RequestQuery select(SqlSelect select, RequestQuery from) {
    List<Relation.Output> columns = new ArrayList<>();
    for (SqlNode item : select.getSelectList().getList()) {
      if (item instanceof SqlIdentifier star && star.isStar() && star.names.size() > 1) {
        String alias = star.names.get(star.names.size() - 2);
        if (!from.scope().parts().containsKey(alias)) {
          throw new CompileException(
              item,
              "the FROM has no part named '%s'; it has %s"
                  .formatted(
                      alias, String.join(", ", new TreeSet<>(from.scope().parts().keySet()))));
        }
      }
      // An error about a name belongs on this line, and not where a part of the FROM gave the name.
      Relations.outputs(item, from.scope())
          .map(column -> new Relation.Output(column.name(), column.value(), Trees.line(item)))
          .forEach(columns::add);
      from.validate(item.getKind() == SqlKind.AS ? ((SqlCall) item).operand(0) : item);
    }
    return RequestQuery.of(from.cells(), columns);
  }

  private RequestInput input(SqlNode joined) {
    String name = joined instanceof SqlIdentifier table ? Names.simple(table) : "";
    RequestInput input = inputs.get(name);
    if (isReadBy(joined)) {
      throw new CompileException(
          joined,
          "a request can be read only once, at the start of the FROM. To build on another request view, write FROM that_view LEFT JOIN ...");
    } else if (input == null) {
      throw RequestRefusals.notJoinable(joined, inputs.keySet());
    }
    return input;
  }
}
