package dev.footfall.sql;

import dev.footfall.feature.Measure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlCall;

/**
 * Collects a view's measures, which are the aggregates that count events, and gives each branch its
 * terms.
 */
final class ViewMeasureCells implements AggregateCells {
  private final MeasureCompiler compiler;
  private final List<Measure> measures = new ArrayList<>();

  /**
   * The canonical text of each measure's cell. Tables of one shape give terms of one meaning, so it
   * also says which branches count.
   */
  private final List<String> texts = new ArrayList<>();

  ViewMeasureCells(MeasureCompiler compiler) {
    this.compiler = compiler;
  }

  MeasureCompiler compiler() {
    return compiler;
  }

  List<Measure> measures() {
    return measures;
  }

  @Override
  public Cell compile(SqlCall call) {
    return add(compiler.compile(call));
  }

  Cell add(MeasureCompiler.Compiled compiled) {
    List<CompiledBranch> branches = compiler.branches();
    String tables =
        compiled.terms().entrySet().stream()
            .map(term -> branches.get(term.getKey()).table() + " " + term.getValue().meaning())
            .sorted()
            .collect(Collectors.joining("\n"));
    String text =
        plainText(compiled.measure())
            + (compiler.union() ? "@" + CanonicalForm.fingerprint(tables) : "");
    if (!texts.contains(text)) {
      compiled
          .terms()
          .forEach((branch, term) -> branches.get(branch).terms().put(measures.size(), term));
      texts.add(text);
      measures.add(compiled.measure());
    }
    int index = texts.indexOf(text);
    return new Cell(
        index,
        compiled.result(),
        compiled.measure().call().function().counts(),
        text,
        Set.of(index));
  }

  /**
   * Returns the grouping of a branch that counts in these measures, whatever the branches' order.
   */
  String grouping(Set<Integer> read) {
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
  Map<String, String> withoutTables(List<Integer> read) {
    List<String> earlier = new ArrayList<>();
    Map<String, String> byCell = new HashMap<>();
    for (int index : read) {
      String plain = plainText(measures.get(index));
      int alike = Collections.frequency(earlier, plain);
      byCell.put(GroupRow.cellName(index), alike == 0 ? plain : plain + "#" + alike);
      earlier.add(plain);
    }
    return byCell;
  }

  /**
   * Returns the measures in the view's order, or in the expression's if that must tell them apart.
   */
  List<Integer> ordered(Set<Integer> read) {
    long meanings =
        read.stream().map(index -> measures.get(index).fingerprint()).distinct().count();
    return meanings < read.size() ? List.copyOf(read) : read.stream().sorted().toList();
  }

  private static String plainText(Measure measure) {
    return "measure(" + measure.fingerprint() + ")";
  }
}
