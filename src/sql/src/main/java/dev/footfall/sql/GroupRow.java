package dev.footfall.sql;

import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.schema.Constant;
import dev.footfall.schema.Expression;
import dev.footfall.schema.NamedExpression;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/** A view's keys and measures. It gains measures as features over it are compiled. */
final class GroupRow {
  /** The parser puts a JSON aggregate's ON NULL clause in its name. */
  private static final Pattern OTHER_FLINK_AGGREGATES =
      Pattern.compile(
          "ARRAY_AGG|COLLECT|LISTAGG|STDDEV|VARIANCE|JSON_(ARRAY|OBJECT)AGG(_(NULL|ABSENT)_ON_NULL)?");

  private static final String HASH_PREFIX = "meta:hash:";
  private static final int HASH_DIGITS = 16;

  private final List<String> keys;
  private final ExpressionCompiler eventRow;
  private final ExpressionCompiler cells;
  private final MeasureCompiler compiler;
  private final List<Measure> measures = new ArrayList<>();

  GroupRow(List<NamedExpression> keys, ExpressionCompiler eventRow, MeasureCompiler compiler) {
    this.keys = keys.stream().map(key -> key.value().canonical()).toList();
    this.eventRow = eventRow;
    this.cells = eventRow.overNewRow();
    this.compiler = compiler;
    for (int i = 0; i < keys.size(); i++) {
      cells.add("key" + i, keys.get(i).value().type(), "key(" + i + ")");
    }
  }

  List<Measure> measures() {
    return measures;
  }

  /** The feature and, if it is a score, the one that holds the hashes of its models. */
  List<Feature> features(String qualifier, SqlNode expression) {
    SortedSet<Integer> read = new TreeSet<>();
    Expression value = cells.compile(Trees.rewrite(expression, node -> cellFor(node, read)));
    String fingerprint = CanonicalForm.fingerprint(compiler.grouping(), value.canonical());
    Feature feature =
        new Feature(qualifier, value, List.copyOf(read), SqlText.readable(expression), fingerprint);
    Constant hashes =
        new Constant(
            cells.models().hashes(expression).stream()
                .map(hash -> hash.substring(0, HASH_DIGITS))
                .collect(Collectors.joining(" ")));
    return hashes.text().isEmpty()
        ? List.of(feature)
        : List.of(
            feature,
            new Feature(
                HASH_PREFIX + qualifier,
                hashes,
                List.of(),
                hashes.canonical(),
                CanonicalForm.fingerprint(fingerprint, HASH_PREFIX)));
  }

  private Optional<SqlNode> cellFor(SqlNode node, Set<Integer> read) {
    if (Aggregates.isCall(node)) {
      int place = placeOf(compiler.compile((SqlCall) node));
      read.add(place);
      return Optional.of(new SqlIdentifier("measure" + place, node.getParserPosition()));
    } else if (OTHER_FLINK_AGGREGATES.matcher(Trees.name(node)).matches()) {
      throw Aggregates.unknown(node);
    } else if (!(node instanceof SqlCall || node instanceof SqlIdentifier)
        || Aggregates.firstIn(node).isPresent()) {
      return Optional.empty();
    }
    int key = keys.indexOf(eventRow.canonical(node));
    if (key >= 0) {
      return Optional.of(new SqlIdentifier("key" + key, node.getParserPosition()));
    } else if (node instanceof SqlIdentifier column) {
      throw new CompileException(
          column,
          "'%1$s' is neither in the GROUP BY nor inside one of Footfall's aggregates; group by it, or write LAST_VALUE(%1$s)"
              .formatted(column));
    }
    return Optional.empty();
  }

  private int placeOf(Measure measure) {
    int place = measures.stream().map(Measure::fingerprint).toList().indexOf(measure.fingerprint());
    if (place < 0) {
      place = measures.size();
      measures.add(measure);
      cells.add(
          "measure" + place, measure.call().resultType(), "measure(" + measure.fingerprint() + ")");
    }
    return place;
  }
}
