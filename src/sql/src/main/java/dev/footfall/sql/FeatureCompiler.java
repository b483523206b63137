package dev.footfall.sql;

import dev.footfall.feature.Feature;
import dev.footfall.schema.Constant;
import dev.footfall.schema.Expression;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/** Compiles a view's features and its HAVING over the row of its last grouping. */
final class FeatureCompiler {
  private static final String HASH_PREFIX = "meta:hash:";
  private static final int HASH_DIGITS = 16;

  private final GroupRow row;
  private final ViewMeasureCells measures;
  private final boolean nested;
  private final Optional<SqlNode> having;
  private final Set<Integer> havingReads = new LinkedHashSet<>();

  /**
   * Creates the compiler.
   *
   * @param nested whether the row's aggregates are those of a level, and not the measures
   * @param havingTerms the AND terms of the HAVING
   */
  FeatureCompiler(
      GroupRow row, ViewMeasureCells measures, boolean nested, List<SqlNode> havingTerms) {
    this.row = row;
    this.measures = measures;
    this.nested = nested;
    having = Trees.and(havingTerms).map(this::withExistence);
  }

  Optional<Expression> having() {
    return having.map(row.cells()::condition);
  }

  /**
   * Compiles a feature. If it calls {@code PREDICT}, the result also has a second feature that
   * holds the hashes of the models.
   */
  List<Feature> features(String qualifier, SqlNode expression) {
    Set<Integer> read = new LinkedHashSet<>();
    SqlNode overCells = row.overCells(expression, read);
    Expression value = row.cells().compileStored(overCells);
    Feature feature = feature(qualifier, value, overCells, read, SqlText.readable(expression));
    Constant hashes =
        new Constant(
            row.cells().models().hashes(expression).stream()
                .map(hash -> hash.substring(0, HASH_DIGITS))
                .collect(Collectors.joining(" ")));
    if (hashes.text().isEmpty()) {
      return List.of(feature);
    }
    Set<Integer> aggregates = row.aggregates(havingReads);
    return List.of(
        feature,
        new Feature(
            HASH_PREFIX + qualifier,
            hashes,
            measures.ordered(row.measuresOf(aggregates)),
            List.copyOf(aggregates),
            hashes.canonical(),
            CanonicalForm.fingerprint(feature.fingerprint(), HASH_PREFIX)));
  }

  private Feature feature(
      String qualifier, Expression value, SqlNode overCells, Set<Integer> read, String sql) {
    read.addAll(havingReads);
    Set<Integer> aggregates = row.aggregates(read);
    Set<Integer> depends = row.measuresOf(aggregates);
    List<Integer> indexes = measures.ordered(depends);
    Map<String, String> texts = nested ? Map.of() : measures.withoutTables(indexes);
    String meaning =
        row.cells().canonical(overCells, texts)
            + having
                .map(condition -> " HAVING " + row.cells().canonical(condition, texts))
                .orElse("");
    if (UsedModels.isCall(overCells) && !value.type().scalar()) {
      // Cells that an older release stored for the same call hold a DOUBLE, and must be rewritten.
      meaning += " AS " + value.type();
    }
    String fingerprint =
        CanonicalForm.correctedIf(
            row.cells().traits(value).corrected(),
            CanonicalForm.fingerprint(measures.grouping(depends), meaning));
    return new Feature(
        qualifier, value, indexes, nested ? List.copyOf(aggregates) : indexes, sql, fingerprint);
  }

  /**
   * A key with no rows has no group in SQL, and its state is dropped. If the condition might hold
   * for such a key, it must also count the key's rows.
   */
  private SqlNode withExistence(SqlNode written) {
    SqlNode condition = row.overCells(written, havingReads);
    if (row.failsWithoutRows(row.cells().condition(condition, written), havingReads)) {
      return condition;
    }
    return SqlStdOperatorTable.AND.createCall(
        condition.getParserPosition(), row.overCells(GroupRow.hasRows(), havingReads), condition);
  }
}
