package dev.footfall.batch.training;

import dev.footfall.feature.View;
import dev.footfall.file.OutputTable;
import dev.footfall.schema.Column;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the rows of a training set, each from a label and the job's results for it. */
final class TrainingRows {
  private final Labels labels;
  private final OutputTable.Kind output;
  private final List<Column> labelColumns;
  private final List<Column> features;
  private long unknown;

  TrainingRows(Labels labels, View view, OutputTable.Kind output) {
    this.labels = labels;
    this.output = output;
    labelColumns = labels.columns(output);
    features = view.schema().features();
  }

  List<Column> columns() {
    return Stream.concat(labelColumns.stream(), features.stream()).toList();
  }

  /** Throws if the table would refuse one of the label's cells. */
  void check(Labels.Label label, OutputTable table) {
    for (Column column : labelColumns) {
      if (column.type().equals(ValueType.STRING)) {
        table.checkCell(column, labels.value(label, label.keys().get(0), column, output));
      }
    }
  }

  /** Takes one of {@link PointInTimeJoin}'s results for each spelling of the label's key. */
  @Nullable Object[] row(Labels.Label label, Iterator<byte[]> results) {
    List<byte[]> candidates = label.keys().stream().map(key -> results.next()).toList();
    int chosen = 0;
    while (chosen + 1 < candidates.size() && !PointInTimeJoin.hasEvents(candidates.get(chosen))) {
      chosen++;
    }
    unknown += PointInTimeJoin.hasEarlierEvents(candidates.get(chosen)) ? 0 : 1;
    ByteReader values = PointInTimeJoin.values(candidates.get(chosen));
    @Nullable Object[] row = new Object[labelColumns.size() + features.size()];
    for (int i = 0; i < row.length; i++) {
      row[i] =
          i < labelColumns.size()
              ? labels.value(label, label.keys().get(chosen), labelColumns.get(i), output)
              : ValueCodec.readNullable(features.get(i - labelColumns.size()).type(), values);
    }
    return row;
  }

  /** Returns how many of the rows had no earlier event for their key. */
  long unknown() {
    return unknown;
  }
}
