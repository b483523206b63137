package dev.footfall.sql;

import dev.footfall.sql.Relation.Output;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSnapshot;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.jspecify.annotations.Nullable;

/**
 * Holds the tables and views that a query can refer to, and flattens a query by inlining its views,
 * subqueries and WITH clauses.
 */
final class Relations {
  private final Map<String, Relation> byName = new HashMap<>();

  /** The names that stand for a table, and not for a query. */
  private final Set<String> tables = new HashSet<>();

  private final Set<String> reserved = new HashSet<>();
  private final Unions unions;

  Relations(Unions unions) {
    this.unions = unions;
  }

  void add(SqlIdentifier name, Relation relation) {
    requireUnused(name);
    byName.put(name.getSimple(), relation);
  }

  void addTable(SqlIdentifier name, TableCells table) {
    add(name, Relation.of(table));
    tables.add(name.getSimple());
  }

  /** Takes a name for a request table or a view over one. */
  void reserve(SqlIdentifier name) {
    requireUnused(name);
    reserved.add(name.getSimple());
  }

  void requireUnused(SqlIdentifier name) {
    if (byName.containsKey(Names.simple(name)) || reserved.contains(name.getSimple())) {
      throw new CompileException(name, "the name '" + name + "' is used twice; rename one");
    }
  }

  Relation flatten(SqlNode query) {
    if (query instanceof SqlSelect select) {
      return select(select);
    } else if (query instanceof SqlWith with) {
      return with(with);
    } else if (query.getKind() == SqlKind.UNION) {
      SqlCall union = (SqlCall) query;
      return unions.combine(union, union.getOperandList().stream().map(this::flatten).toList());
    }
    throw new CompileException(
        query, "only an event table, a view, or a SELECT from one of them can be read here");
  }

  private Relation with(SqlWith with) {
    Relations inner = new Relations(unions);
    inner.byName.putAll(byName);
    inner.tables.addAll(tables);
    inner.reserved.addAll(reserved);
    for (SqlNode node : with.withList.getList()) {
      SqlWithItem item = (SqlWithItem) node;
      Relation relation = inner.flatten(item.query).renamed(items(item.columnList));
      inner.byName.put(item.name.getSimple(), relation);
      inner.tables.remove(item.name.getSimple());
    }
    return inner.flatten(with.body);
  }

  private Scope scope(SqlNode from) {
    if (from instanceof SqlIdentifier table) {
      String name = table.names.get(table.names.size() - 1);
      Relation relation = byName.get(name);
      if (relation == null) {
        Set<String> known = new TreeSet<>(byName.keySet());
        known.addAll(reserved);
        throw new CompileException(
            table,
            "there is no table or view '%s' above this line; there are %s"
                .formatted(name, String.join(", ", known)));
      }
      return new Scope(name, relation);
    } else if (from.getKind() == SqlKind.AS) {
      List<SqlNode> parts = ((SqlCall) from).getOperandList();
      Relation relation = scope(parts.get(0)).from().renamed(parts.subList(2, parts.size()));
      return new Scope(parts.get(1).toString(), relation);
    } else if (from instanceof SqlJoin join) {
      Scope left = scope(join.getLeft());
      return Unnests.isOne(join)
          ? Unnests.join(left, join)
          : new AsOfJoin(left, join, this::declaredTable).flatten();
    } else if (from instanceof SqlSnapshot) {
      throw new CompileException(
          from,
          "FOR SYSTEM_TIME stands only after JOIN, as in "
              + AsOfJoin.USAGE
              + ". Without it, a view reads a keyed table's current rows");
    }
    return new Scope("", flatten(from));
  }

  private Optional<Relation> declaredTable(SqlNode from) {
    Relation found = scope(from).from();
    return from instanceof SqlIdentifier name
            && tables.contains(name.names.get(name.names.size() - 1))
        ? Optional.of(found)
        : Optional.empty();
  }

  private Relation select(SqlSelect select) {
    SqlNode source = select.getFrom();
    if (source == null) {
      throw new CompileException(select, "the SELECT has no FROM; a view reads an event table");
    }
    Scope scope = scope(source);
    Stream.of(select.getSelectList(), select.getWhere(), select.getGroup(), select.getHaving())
        .filter(Objects::nonNull)
        .forEach(Unsupported::checkNoSubquery);
    List<Output> columns =
        items(select.getSelectList()).stream().flatMap(item -> outputs(item, scope)).toList();
    Relation relation = grouped(select, scope, scope.from().filtered(where(select, scope)));
    SqlNode having = select.getHaving();
    if (having != null) {
      relation = relation.filtered(Trees.terms(scope.resolve(having)));
    }
    return Rankings.apply(select, scope, relation).selecting(columns);
  }

  private static List<SqlNode> where(SqlSelect select, Scope scope) {
    SqlNode where = select.getWhere();
    if (where != null && Aggregates.firstIn(where).isPresent()) {
      throw new CompileException(
          where, "a WHERE cannot hold an aggregate; write HAVING after the GROUP BY");
    }
    return where == null ? List.of() : Trees.terms(scope.resolve(where));
  }

  /** Applies the SELECT's GROUP BY to the rows, if it has one. */
  private static Relation grouped(SqlSelect select, Scope scope, Relation rows) {
    List<SqlNode> keys =
        items(select.getGroup()).stream()
            .flatMap(key -> Trees.flatten(key, SqlKind.ROW).stream())
            .filter(key -> !(key instanceof SqlNodeList))
            .toList();
    if (keys.isEmpty()
        && (select.getHaving() != null || Aggregates.firstIn(select.getSelectList()).isPresent())) {
      throw new CompileException(
          select, "the SELECT has aggregates and no key; add one, as in GROUP BY user_id");
    } else if (keys.isEmpty()) {
      return rows;
    }
    for (SqlNode key : keys) {
      SqlNode value = scope.resolve(key);
      if (Aggregates.firstIn(value).isPresent() || Rankings.firstIn(value).isPresent()) {
        throw new CompileException(
            key,
            rows.perEvent()
                ? "a key is read from each event, so it cannot hold an aggregate"
                : "a key is read from each event, so it cannot be an aggregate or a row number; group by some of the inner key's columns");
      }
    }
    Stream.of(select.getSelectList(), select.getHaving())
        .filter(Objects::nonNull)
        .forEach(clause -> refuseBareAggregates(clause, scope));
    return rows.groupedBy(keys.stream().map(scope::resolve).toList());
  }

  /**
   * Refuses an inner grouping's aggregate that stands outside the outer ones. Once it is inlined,
   * it would look like one of them.
   */
  private static void refuseBareAggregates(SqlNode node, Scope scope) {
    if (node instanceof SqlIdentifier name) {
      List<SqlNode> values =
          name.isStar()
              ? scope.expand(name).stream().map(Output::value).toList()
              : List.of(scope.resolve(name));
      if (values.stream().anyMatch(value -> Aggregates.firstIn(value).isPresent())) {
        throw new CompileException(
            name,
            "'%1$s' has a value for each inner group, so it needs an aggregate here, as in MAX(%1$s)"
                .formatted(name));
      }
    } else if (!Aggregates.isCall(node)) {
      List<SqlNode> operands = Trees.operands(node);
      operands
          .subList(0, node.getKind() == SqlKind.AS ? 1 : operands.size())
          .forEach(operand -> refuseBareAggregates(operand, scope));
    }
  }

  static Stream<Output> outputs(SqlNode item, Scope scope) {
    int line = Trees.line(item);
    if (item instanceof SqlIdentifier name) {
      return name.isStar()
          ? scope.expand(name).stream()
              .map(
                  column ->
                      new Output(
                          column.name(), column.value(), column.line() > 0 ? column.line() : line))
          : Stream.of(new Output(name.names.get(name.names.size() - 1), scope.resolve(name), line));
    } else if (item.getKind() == SqlKind.AS) {
      SqlNode alias = ((SqlCall) item).operand(1);
      SqlNode value = scope.resolve(((SqlCall) item).operand(0));
      return Stream.of(new Output(alias.toString(), value, Trees.line(alias)));
    }
    return Stream.of(new Output("", scope.resolve(item), line));
  }

  static List<SqlNode> items(@Nullable SqlNodeList list) {
    return list == null ? List.of() : list.getList();
  }
}
