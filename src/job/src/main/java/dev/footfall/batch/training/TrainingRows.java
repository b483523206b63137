package dev.footfall.batch.training;

import dev.footfall.feature.RequestView;
import dev.footfall.file.OutputTable;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueType;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the rows of a training set, each from a label and the job's results for it. */
final class TrainingRows {
  private final Labels labels;
  private final RequestView query;
  private final RequestRows codec;
  private final List<RequestView.Lookup> lookups;
  private final OutputTable.Kind output;
  private final List<Column> labelColumns;

  /** The indexes of the outputs that are not already columns of the labels. */
  private final int[] added;

  private final long[] unknown;

  TrainingRows(Labels labels, TrainingView view, OutputTable.Kind output) {
    this.labels = labels;
    this.output = output;
    query = view.query();
    codec = new RequestRows(query);
    lookups = query.lookups();
    labelColumns = labels.columns(output);
    added =
        IntStream.range(0, query.outputs().size())
            .filter(i -> !labels.has(query.outputs().get(i)))
            .toArray();
    unknown = new long[query.inputs().size()];
  }

  List<Column> columns() {
    return Stream.concat(labelColumns.stream(), IntStream.of(added).mapToObj(query.columns()::get))
        .toList();
  }

  /** Throws if the table would refuse one of the label's cells. */
  void check(Labels.Label label, OutputTable table) {
    for (Column column : labelColumns) {
      if (column.type().equals(ValueType.STRING)) {
        table.checkCell(column, labels.value(label, 0, column, output));
      }
    }
  }

  /** Takes one of the job's results for each of the label's requests. */
  @Nullable Object[] row(Labels.Label label, Iterator<byte[]> results) {
    List<RequestRows.Row> candidates =
        label.requests().stream().map(request -> codec.readResult(results.next())).toList();
    int spelling = labels.spellings().choose(candidates);
    RequestRows.Row result = candidates.get(spelling);
    countUnknown(result.found());
    @Nullable Object[] row = new Object[labelColumns.size() + added.length];
    for (int i = 0; i < row.length; i++) {
      row[i] =
          i < labelColumns.size()
              ? labels.value(label, spelling, labelColumns.get(i), output)
              : result.cells()[added[i - labelColumns.size()]];
    }
    return row;
  }

  private void countUnknown(Found[] found) {
    BitSet inputs = new BitSet();
    for (int i = 0; i < found.length; i++) {
      if (found[i] != Found.ROW) {
        inputs.set(lookups.get(i).input());
      }
    }
    inputs.stream().forEach(input -> unknown[input]++);
  }

  /** Returns for each input's name how many of the rows had no earlier event or no row in it. */
  Map<String, Long> unknown() {
    Map<String, Long> byName = new LinkedHashMap<>();
    for (int i = 0; i < unknown.length; i++) {
      byName.put(query.inputs().get(i).name(), unknown[i]);
    }
    return byName;
  }
}
