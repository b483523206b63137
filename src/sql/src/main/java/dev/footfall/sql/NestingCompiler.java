package dev.footfall.sql;

import dev.footfall.aggregate.RowRanking;
import dev.footfall.feature.Nesting;
import dev.footfall.schema.EventTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Works out the keys of a view's inner groupings, and chains the compilers of its levels. */
final class NestingCompiler {
  private final CompileContext context;
  private final Relation query;

  /**
   * Each grouping's distinct keys, starting with those of the next one. The last list is the view's
   * key.
   */
  private final List<List<SqlNode>> keys = new ArrayList<>();

  /** How many of the groupings are finer than the partition of a ROW_NUMBER. */
  private final int overRanked;

  private final List<LevelCompiler> grouped = new ArrayList<>();
  private @Nullable LevelCompiler ranked;
  private List<List<Integer>> rankedKeys = List.of();

  NestingCompiler(CompileContext context, Relation query, List<SqlNode> viewKeys) {
    this.context = context;
    this.query = query;
    keys.add(viewKeys);
    for (int i = query.groupings().size() - 2; i >= 0; i--) {
      Map<List<String>, SqlNode> distinct = new LinkedHashMap<>();
      Stream.concat(keys.get(0).stream(), query.groupings().get(i).keys().stream())
          .forEach(key -> distinct.putIfAbsent(query.canonical(key), key));
      keys.add(0, List.copyOf(distinct.values()));
    }
    Relation.Ranking ranking = query.ranking();
    overRanked = ranking == null ? 0 : partitionedGrouping(ranking.over());
  }

  /**
   * Returns the own keys of each grouping that events enter before they are ranked, as in {@link
   * Branch#groupKeys}.
   */
  List<List<SqlNode>> eventGroupKeys() {
    return IntStream.range(overRanked, keys.size() - 1).mapToObj(this::ownKeys).toList();
  }

  /**
   * Returns the aggregates of the view's last grouping. Compiling one adds what it needs to the
   * inner levels.
   */
  AggregateCells outermost(ViewMeasureCells measures) {
    Relation.Ranking ranking = query.ranking();
    AggregateCells aggregates = ranking == null ? measures : overRanking(ranking, measures);
    for (int i = 0; i < keys.size() - 1; i++) {
      LevelCompiler level =
          new LevelCompiler(
              context,
              GroupRow.counting(query, keys.get(i), aggregates),
              query.groupings().get(i).having(),
              query.groupings().get(i + 1).time());
      grouped.add(level);
      aggregates = level;
    }
    return aggregates;
  }

  Nesting finish() {
    return new Nesting(
        ranked == null ? null : ranked.finish(),
        rankedKeys,
        grouped.stream().map(LevelCompiler::finish).toList());
  }

  /** Returns the clauses between the WHERE and the last GROUP BY, for people to read. */
  List<String> clauses() {
    List<String> clauses = new ArrayList<>();
    Relation.Ranking ranking = query.ranking();
    if (ranking != null) {
      clauses.add(SqlText.writtenOut(ranking.over()) + " AS " + SqlText.ROW_NUMBER);
      Trees.and(ranking.where())
          .ifPresent(terms -> clauses.add("WHERE " + SqlText.readable(terms)));
    }
    for (Relation.Grouping grouping : query.groupings().subList(0, keys.size() - 1)) {
      clauses.add("GROUP BY " + SqlText.listed(grouping.keys()));
      Trees.and(grouping.having())
          .ifPresent(terms -> clauses.add("HAVING " + SqlText.readable(terms)));
    }
    return clauses;
  }

  private LevelCompiler overRanking(Relation.Ranking ranking, ViewMeasureCells measures) {
    long limit = Rankings.bounds(ranking.where()).rows().last();
    if (limit < 1 || limit > RowRanking.MAX_ROWS) {
      throw new CompileException(
          ranking.over(),
          "ROW_NUMBER needs a limit from 1 to %,d in a WHERE above it, as in WHERE rn <= 50"
              .formatted(RowRanking.MAX_ROWS));
    }
    List<List<SqlNode>> finer = IntStream.range(0, overRanked).mapToObj(this::ownKeys).toList();
    RankedRow row =
        new RankedRow(
            query, ranking, limit, finer.stream().flatMap(List::stream).toList(), measures);
    rankedKeys = finer.stream().map(own -> own.stream().map(row::cellOf).toList()).toList();
    LevelCompiler level =
        new LevelCompiler(
            context,
            row,
            ranking.where(),
            Optional.of(new SqlIdentifier(EventTable.EVENT_TIME, SqlParserPos.ZERO)));
    ranked = level;
    return level;
  }

  private List<SqlNode> ownKeys(int grouping) {
    return keys.get(grouping).subList(keys.get(grouping + 1).size(), keys.get(grouping).size());
  }

  /** Returns the first grouping whose key is the partition. */
  private int partitionedGrouping(SqlCall over) {
    Set<List<String>> partition = canonical(Rankings.partition(over));
    return IntStream.range(0, keys.size())
        .filter(i -> canonical(query.groupings().get(i).keys()).equals(partition))
        .findFirst()
        .orElseThrow(
            () ->
                new CompileException(
                    over,
                    "the PARTITION BY of ROW_NUMBER must be the key of a GROUP BY above it; write PARTITION BY %s, or group by the partition first"
                        .formatted(SqlText.listed(keys.get(keys.size() - 1)))));
  }

  private Set<List<String>> canonical(List<SqlNode> expressions) {
    return expressions.stream().map(query::canonical).collect(Collectors.toSet());
  }
}
