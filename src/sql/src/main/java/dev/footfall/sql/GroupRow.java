package dev.footfall.sql;

import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.schema.Column;
import dev.footfall.schema.Constant;
import dev.footfall.schema.Expression;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/**
 * The row over which a view's features are computed: the key columns, followed by the result of
 * each measure. Compiling a feature replaces its aggregate calls with cells of this row, and adds
 * any measure that the row does not have yet.
 */
final class GroupRow {
  /**
   * Matches Flink's aggregates that Footfall does not support. The parser appends a JSON
   * aggregate's ON NULL clause to its name.
   */
  private static final Pattern OTHER_FLINK_AGGREGATES =
      Pattern.compile(
          "ARRAY_AGG|COLLECT|LISTAGG|STDDEV|VARIANCE|JSON_(ARRAY|OBJECT)AGG(_(NULL|ABSENT)_ON_NULL)?");

  private static final String HASH_PREFIX = "meta:hash:";
  private static final int HASH_DIGITS = 16;

  private final Relation query;
  private final List<List<String>> keys;
  private final ExpressionCompiler cells;
  private final MeasureCompiler compiler;
  private final List<Measure> measures = new ArrayList<>();

  /**
   * The canonical text of each measure's cell. Tables of one shape give terms of one meaning, so it
   * also says which branches count.
   */
  private final List<String> measureCells = new ArrayList<>();

  GroupRow(Relation query, List<SqlNode> keys, List<Column> keyColumns, MeasureCompiler compiler) {
    this.query = query;
    this.keys = keys.stream().map(query::canonical).toList();
    this.cells = query.branches().get(0).cells().overNewRow();
    this.compiler = compiler;
    for (int i = 0; i < keys.size(); i++) {
      cells.add("key" + i, keyColumns.get(i).type(), "key(" + i + ")");
    }
  }

  List<Measure> measures() {
    return measures;
  }

  /**
   * Compiles a feature. If it calls {@code PREDICT}, the result also has a second feature that
   * holds the hashes of the models.
   */
  List<Feature> features(String qualifier, SqlNode expression) {
    Set<Integer> read = new LinkedHashSet<>();
    SqlNode overCells = Trees.rewrite(expression, node -> cellFor(node, read));
    Expression value = cells.compileStored(overCells);
    List<Integer> indexes = ordered(read);
    String fingerprint =
        CanonicalForm.correctedIf(
            cells.traits(value).corrected(),
            CanonicalForm.fingerprint(
                grouping(read), cells.canonical(overCells, withoutTables(indexes))));
    Feature feature =
        new Feature(qualifier, value, indexes, SqlText.readable(expression), fingerprint);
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
      int index = indexOf(compiler.compile((SqlCall) node));
      read.add(index);
      return Optional.of(new SqlIdentifier("measure" + index, node.getParserPosition()));
    } else if (OTHER_FLINK_AGGREGATES.matcher(Trees.name(node)).matches()) {
      throw Aggregates.unknown(node);
    } else if (!(node instanceof SqlCall || node instanceof SqlIdentifier)
        || Aggregates.firstIn(node).isPresent()) {
      return Optional.empty();
    }
    int key = keys.indexOf(query.canonical(node));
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

  private int indexOf(MeasureCompiler.Compiled compiled) {
    List<CompiledBranch> branches = compiler.branches();
    String tables =
        compiled.terms().entrySet().stream()
            .map(term -> branches.get(term.getKey()).table() + " " + term.getValue().meaning())
            .sorted()
            .collect(Collectors.joining("\n"));
    String cell =
        plainCell(compiled.measure())
            + (compiler.union() ? "@" + CanonicalForm.fingerprint(tables) : "");
    if (!measureCells.contains(cell)) {
      int index = measures.size();
      measureCells.add(cell);
      measures.add(compiled.measure());
      compiled.terms().forEach((branch, term) -> branches.get(branch).terms().put(index, term));
      cells.add("measure" + index, compiled.result(), cell);
    }
    return measureCells.indexOf(cell);
  }

  /**
   * Returns the grouping of a branch that counts in these measures, whatever the branches' order.
   */
  private String grouping(Set<Integer> read) {
    return compiler.branches().stream()
        .filter(branch -> read.isEmpty() || !Collections.disjoint(branch.terms().keySet(), read))
        .map(CompiledBranch::grouping)
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }

  /**
   * Returns texts for the measures' cells that name no table, so that a feature keeps its
   * fingerprint when a table is renamed or its view gains a branch. Measures that differ only in
   * their tables are numbered.
   */
  private Map<String, String> withoutTables(List<Integer> read) {
    List<String> earlier = new ArrayList<>();
    Map<String, String> texts = new HashMap<>();
    for (int index : read) {
      String plain = plainCell(measures.get(index));
      int alike = Collections.frequency(earlier, plain);
      texts.put("measure" + index, alike == 0 ? plain : plain + "#" + alike);
      earlier.add(plain);
    }
    return texts;
  }

  /**
   * Returns the measures in the view's order, or in the expression's if that must tell them apart.
   */
  private List<Integer> ordered(Set<Integer> read) {
    long meanings =
        read.stream().map(index -> measures.get(index).fingerprint()).distinct().count();
    return meanings < read.size() ? List.copyOf(read) : read.stream().sorted().toList();
  }

  private static String plainCell(Measure measure) {
    return "measure(" + measure.fingerprint() + ")";
  }
}
