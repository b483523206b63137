package dev.footfall.sql;

import static java.util.stream.Collectors.joining;

import dev.footfall.feature.Branch;
import dev.footfall.schema.EventTable;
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
 * @param grouping the fingerprint of what all its terms share: the time zone, the event time, the
 *     joins, the keys and the rest of the WHERE
 */
record CompiledBranch(
    BranchQuery query,
    List<Expression> keys,
    Optional<Expression> where,
    String grouping,
    Map<Integer, Branch.Term> terms) {

  static CompiledBranch of(
      BranchQuery query, List<SqlNode> keyNodes, List<SqlNode> whereTerms, ZoneId zone) {
    ExpressionCompiler cells = query.cells();
    List<Expression> keys = keyNodes.stream().map(query::inline).map(cells::compileStored).toList();
    Optional<Expression> where = Trees.and(whereTerms).map(cells::condition);
    String joins =
        query.unnests().stream()
            .map(
                unnest ->
                    (unnest.outer() ? " LEFT UNNEST " : " UNNEST ")
                        + unnest.collection().canonical())
            .collect(joining());
    boolean corrected =
        Stream.concat(keys.stream(), where.stream())
            .anyMatch(expression -> cells.traits(expression).corrected());
    String grouping =
        CanonicalForm.fingerprint(
            zone.normalized().getId(),
            cells.cell(EventTable.EVENT_TIME).canonical() + joins,
            keys.stream().map(Expression::canonical).toList().toString(),
            where.map(Expression::canonical).orElse(""));
    return new CompiledBranch(
        query, keys, where, CanonicalForm.correctedIf(corrected, grouping), new HashMap<>());
  }

  String table() {
    return query.source().table().name();
  }

  Branch finish() {
    return new Branch(table(), query.unnests(), keys, where.orElse(null), terms);
  }
}
