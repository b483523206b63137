package dev.footfall.sql;

import dev.footfall.feature.Feature;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.sql.Relation.Output;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Compiles one flattened query into a view's keys, measures and features. */
final class ViewCompiler {
  private final CompileContext context;
  private final Relation query;
  private final List<Output> featureColumns;
  private final Set<String> storedNames = new HashSet<>();

  ViewCompiler(CompileContext context, Relation query) {
    this.context = context;
    this.query = query;
    this.featureColumns = new ArrayList<>(query.columns());
  }

  View compile(SqlIdentifier name) {
    Names.checkTable(name);
    if (!query.grouped()) {
      throw new CompileException(
          name,
          "the view %s has no GROUP BY. Add one, as in GROUP BY user_id; or, if it only feeds other views, write CREATE TEMPORARY VIEW"
              .formatted(name));
    }
    List<SqlNode> keyNodes = new ArrayList<>();
    List<Column> keys = keys(keyNodes);
    Condition condition = Condition.of(query.where(), context.zone());
    NestingCompiler nesting = new NestingCompiler(context, query, keyNodes);
    List<CompiledBranch> branches = branches(keyNodes, nesting.eventGroupKeys(), condition);
    ViewMeasureCells measures =
        new ViewMeasureCells(
            new MeasureCompiler(
                context, condition.window(), branches, query.branches().size() > 1));
    AggregateCells outermost = nesting.outermost(measures);
    List<SqlNode> having = query.lastGrouping().having();
    boolean nested = outermost instanceof LevelCompiler;
    GroupRow row =
        nested
            ? GroupRow.counting(query, keyNodes, outermost)
            : new GroupRow(query, keyNodes, outermost);
    FeatureCompiler compiler =
        new FeatureCompiler(
            row, measures, nested, nested ? having : withPresence(having, condition));
    List<Feature> features =
        featureColumns.stream().flatMap(column -> features(column, compiler).stream()).toList();
    if (features.stream().allMatch(feature -> feature.aggregates().isEmpty())) {
      throw new CompileException(
          name, "the view " + name + " has no aggregate; add one, as in COUNT(*) AS events");
    }
    return new View(
        name.getSimple(),
        keys,
        new View.Clauses(
            SqlText.listed(query.lastGrouping().keys()),
            readable(query.where()),
            nesting.clauses(),
            readable(having)),
        branches.stream().map(CompiledBranch::finish).toList(),
        measures.measures(),
        nesting.finish(),
        compiler.having().orElse(null),
        features);
  }

  /**
   * Over a keyed table, a key whose rows have all left the WHERE's window has no row, as in SQL.
   */
  private List<SqlNode> withPresence(List<SqlNode> having, Condition where) {
    boolean keyed = query.branches().stream().anyMatch(branch -> branch.source().table().keyed());
    return keyed && having.isEmpty() && !where.window().equals(TimeWindow.LIFETIME)
        ? List.of(GroupRow.hasRows())
        : having;
  }

  private static @Nullable String readable(List<SqlNode> terms) {
    return Trees.and(terms).map(SqlText::readable).orElse(null);
  }

  /**
   * Compiles the branches. Those of a union that its WHERE rules out are left out, unless that is
   * all of them.
   */
  private List<CompiledBranch> branches(
      List<SqlNode> keys, List<List<SqlNode>> groupKeys, Condition condition) {
    List<CompiledBranch> possible = new ArrayList<>();
    for (BranchQuery branch :
        query.branches().size() > 1 ? query.branches() : List.<BranchQuery>of()) {
      branch
          .simplified(where(branch, condition))
          .ifPresent(
              terms ->
                  possible.add(CompiledBranch.of(branch, keys, groupKeys, terms, context.zone())));
    }
    return !possible.isEmpty()
        ? possible
        : query.branches().stream()
            .map(
                branch ->
                    CompiledBranch.of(
                        branch, keys, groupKeys, where(branch, condition), context.zone()))
            .toList();
  }

  private static List<SqlNode> where(BranchQuery branch, Condition condition) {
    return Stream.concat(branch.where().stream(), condition.terms().stream().map(branch::inline))
        .toList();
  }

  /** Returns the distinct key columns, and adds their expressions to the list. */
  private List<Column> keys(List<SqlNode> expressions) {
    List<Column> keys = new ArrayList<>();
    Set<List<String>> seen = new HashSet<>();
    for (SqlNode key : query.lastGrouping().keys()) {
      ValueType type = query.branches().get(0).typeOf(key);
      if (!type.scalar()) {
        throw new CompileException(key, "a key cannot be " + type + "; group by its parts");
      } else if (seen.add(query.canonical(key))) {
        expressions.add(key);
        keys.add(new Column(takeKeyColumn(key), type));
      }
    }
    return keys;
  }

  /**
   * Finds the selected column that is this key, removes it from the features, and returns its name.
   */
  private String takeKeyColumn(SqlNode key) {
    List<Output> selected =
        featureColumns.stream().filter(column -> selectsKey(column, key)).toList();
    if (selected.isEmpty()) {
      throw new CompileException(
          key,
          "the key %s is not selected; select it, and repeat the expression in GROUP BY, which takes no position or alias"
              .formatted(SqlText.readable(key)));
    }
    Output column =
        selected.stream()
            .filter(output -> !output.name().contains(":"))
            .findFirst()
            .orElse(selected.get(0));
    featureColumns.remove(column);
    requireName(column);
    storedNames.add(column.name());
    return column.name();
  }

  private boolean selectsKey(Output column, SqlNode key) {
    return Aggregates.firstIn(column.value()).isEmpty()
        && query.canonical(column.value()).equals(query.canonical(key));
  }

  private List<Feature> features(Output column, FeatureCompiler compiler) {
    requireName(column);
    String qualifier = Names.qualifier(column);
    if (!storedNames.add(qualifier)) {
      throw new CompileException(
          column.line(), "two columns would be stored as " + qualifier + "; rename one");
    }
    return compiler.features(qualifier, column.value());
  }

  private static void requireName(Output column) {
    if (column.name().isEmpty()) {
      throw new CompileException(
          column.line(), SqlText.readable(column.value()) + " has no name; add AS and one");
    }
  }
}
