package dev.footfall.sql;

import dev.footfall.feature.Feature;
import dev.footfall.feature.View;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.schema.NamedExpression;
import dev.footfall.sql.Relation.Output;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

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
    List<NamedExpression> keys = keys();
    Condition condition = Condition.of(query.where(), context.zone());
    Optional<Expression> where = condition.rest().map(context.eventRow()::condition);
    MeasureCompiler measures =
        new MeasureCompiler(context, condition.window(), grouping(keys, where));
    GroupRow row = new GroupRow(keys, context.eventRow(), measures);
    List<Feature> features =
        featureColumns.stream().flatMap(column -> features(column, row).stream()).toList();
    if (row.measures().isEmpty()) {
      throw new CompileException(
          name, "the view " + name + " has no aggregate; add one, as in COUNT(*) AS events");
    }
    return new View(
        name.getSimple(), keys, where.orElse(null), clauses(), row.measures(), features);
  }

  private View.Clauses clauses() {
    return new View.Clauses(
        String.join(", ", query.keys().stream().map(SqlText::readable).distinct().toList()),
        Trees.and(query.where()).map(SqlText::readable).orElse(null));
  }

  private String grouping(List<NamedExpression> keys, Optional<Expression> where) {
    boolean corrected =
        Stream.concat(keys.stream().map(NamedExpression::value), where.stream())
            .anyMatch(expression -> context.eventRow().traits(expression).corrected());
    return CanonicalForm.correctedIf(
        corrected,
        CanonicalForm.fingerprint(
            context.zone().normalized().getId(),
            context.eventRow().cell(EventTable.EVENT_TIME).canonical(),
            keys.stream().map(key -> key.value().canonical()).toList().toString(),
            where.map(Expression::canonical).orElse("")));
  }

  private List<NamedExpression> keys() {
    List<NamedExpression> keys = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (SqlNode key : query.keys()) {
      if (Aggregates.firstIn(key).isPresent()) {
        throw new CompileException(
            key, "a key is read from each event, so it cannot hold an aggregate");
      }
      Expression value = context.eventRow().compileStored(key);
      if (!value.type().scalar()) {
        throw new CompileException(key, "a key cannot be " + value.type() + "; group by its parts");
      } else if (seen.add(value.canonical())) {
        keys.add(new NamedExpression(takeKeyColumn(key, value), value));
      }
    }
    return keys;
  }

  /**
   * Finds the selected column that is this key, removes it from the features, and returns its name.
   */
  private String takeKeyColumn(SqlNode key, Expression value) {
    List<Output> selected =
        featureColumns.stream().filter(column -> selectsKey(column, value)).toList();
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

  private boolean selectsKey(Output column, Expression key) {
    return Aggregates.firstIn(column.value()).isEmpty()
        && context.eventRow().canonical(column.value()).equals(key.canonical());
  }

  private List<Feature> features(Output column, GroupRow row) {
    requireName(column);
    String qualifier = Names.qualifier(column);
    if (!storedNames.add(qualifier)) {
      throw new CompileException(
          column.line(), "two columns would be stored as " + qualifier + "; rename one");
    }
    return row.features(qualifier, column.value());
  }

  private static void requireName(Output column) {
    if (column.name().isEmpty()) {
      throw new CompileException(
          column.line(), SqlText.readable(column.value()) + " has no name; add AS and one");
    }
  }
}
