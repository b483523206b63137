package dev.footfall.sql;

import static java.util.stream.Collectors.joining;

import dev.footfall.feature.Branch;
import dev.footfall.schema.Expression;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;

/**
 * A branch of the view that is being compiled, which gains a term for each measure.
 *
 * @param grouping the fingerprint of what all its terms share: the time zone, what makes the
 *     table's rows, the joins, the keys, the inner groups and the rest of the WHERE
 */
record CompiledBranch(
    BranchQuery query,
    List<Expression> keys,
    List<List<Expression>> groupKeys,
    Optional<Expression> where,
    String grouping,
    Map<Integer, Branch.Term> terms) {

  static CompiledBranch of(
      BranchQuery query,
      List<SqlNode> keyNodes,
      List<List<SqlNode>> groupKeyNodes,
      List<SqlNode> whereTerms,
      ZoneId zone) {
    ExpressionCompiler cells = query.cells();
    List<Expression> keys = keyNodes.stream().map(query::inline).map(cells::compileStored).toList();
    List<List<Expression>> groupKeys =
        groupKeyNodes.stream()
            .map(nodes -> nodes.stream().map(query::inline).map(cells::compileStored).toList())
            .toList();
    Optional<Expression> where = Trees.and(whereTerms).map(cells::condition);
    String joins =
        query.unnests().stream()
            .map(
                unnest ->
                    (unnest.outer() ? " LEFT UNNEST " : " UNNEST ")
                        + unnest.collection().canonical())
            .collect(joining());
    boolean corrected =
        Stream.of(keys.stream(), groupKeys.stream().flatMap(List::stream), where.stream())
            .flatMap(expressions -> expressions)
            .anyMatch(expression -> cells.traits(expression).corrected());
    String grouping =
        CanonicalForm.fingerprint(
            zone.normalized().getId(),
            query.source().rowsCanonical() + joins,
            canonical(keys)
                + groupKeys.stream().map(inner -> " GROUPS " + canonical(inner)).collect(joining()),
            where.map(Expression::canonical).orElse(""));
    return new CompiledBranch(
        query,
        keys,
        groupKeys,
        where,
        CanonicalForm.correctedIf(corrected, grouping),
        new HashMap<>());
  }

  private static String canonical(List<Expression> expressions) {
    return expressions.stream().map(Expression::canonical).toList().toString();
  }

  String table() {
    return query.source().table().name();
  }

  Branch finish() {
    return new Branch(
        table(), query.unnests(), keys, groupKeys, where.orElse(null), terms, query.keyed());
  }
}
