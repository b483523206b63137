package dev.footfall.batch.training;

import dev.footfall.batch.SortRecord;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.RequestView.Lookup;
import dev.footfall.feature.RequestView.Step;
import dev.footfall.schema.Column;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The form in which a request row travels through the job. A record's key is the row's number. Its
 * bytes start with the request's columns and {@code NOW()}. Each round then adds the answers of
 * {@link PointInTimeJoin} to its lookups, and after them its scores, so no step rewrites the row.
 */
final class RequestRows {
  private final RequestView view;
  private final List<ValueType> types;
  private final List<ValueType> outputTypes;
  private final List<Lookup> lookups;

  /** The steps, in the order in which they add their bytes. */
  private final List<Step> steps;

  /** For each of {@link #steps}, its index among {@link #lookups}, or -1. */
  private final int[] lookupIndexes;

  /**
   * A row as far as it has come, or the outputs of a finished one.
   *
   * @param found what each of the view's lookups has found, in the view's order
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Row(@Nullable Object[] cells, Found[] found) {}

  RequestRows(RequestView view) {
    this.view = view;
    types = view.cellTypes();
    outputTypes = view.columns().stream().map(Column::type).toList();
    lookups = view.lookups();
    steps =
        view.rounds().stream()
            .flatMap(
                round ->
                    round.stream().sorted(Comparator.comparing(step -> !(step instanceof Lookup))))
            .toList();
    lookupIndexes =
        steps.stream()
            .mapToInt(step -> step instanceof Lookup ? lookups.indexOf(step) : -1)
            .toArray();
  }

  /** Returns the record of a row in which no step has filled its cells. */
  SortRecord start(long number, @Nullable Object[] request, long now) {
    ByteWriter bytes = new ByteWriter();
    for (int i = 0; i < request.length; i++) {
      ExactValues.write(types.get(i), request[i], bytes);
    }
    ExactValues.write(ValueType.INSTANT, Instant.ofEpochMilli(now), bytes);
    return new SortRecord(Long.toString(number), 0, bytes.toArray());
  }

  Row read(SortRecord record) {
    ByteReader in = ByteReader.of(record.bytes());
    Row row = new Row(new Object[types.size()], new Found[lookups.size()]);
    readCells(in, row, 0, view.nowCell() + 1);
    for (int i = 0; in.hasMore(); i++) {
      int width = 1;
      if (steps.get(i) instanceof Lookup lookup) {
        Found found = Found.read(in);
        row.found()[lookupIndexes[i]] = found;
        width = found == Found.NULL_KEY ? 0 : view.input(lookup).columns().size();
      }
      readCells(in, row, steps.get(i).cell(), width);
    }
    return row;
  }

  private void readCells(ByteReader in, Row row, int first, int count) {
    for (int i = first; i < first + count; i++) {
      row.cells()[i] = ExactValues.read(types.get(i), in);
    }
  }

  /** Returns the record with the cells of these scorings added. */
  SortRecord withScores(
      SortRecord record, List<RequestView.Scoring> scorings, @Nullable Object[] cells) {
    ByteWriter bytes = new ByteWriter().write(record.bytes());
    for (Step step : scorings) {
      ExactValues.write(types.get(step.cell()), cells[step.cell()], bytes);
    }
    return new SortRecord(record.key(), record.order(), bytes.toArray());
  }

  byte[] writeResult(Row result) {
    ByteWriter bytes = new ByteWriter();
    for (Found found : result.found()) {
      found.write(bytes);
    }
    for (int i = 0; i < outputTypes.size(); i++) {
      ValueCodec.writeNullable(outputTypes.get(i), result.cells()[i], bytes);
    }
    return bytes.toArray();
  }

  Row readResult(byte[] bytes) {
    ByteReader in = ByteReader.of(bytes);
    Row result = new Row(new Object[outputTypes.size()], new Found[lookups.size()]);
    for (int i = 0; i < lookups.size(); i++) {
      result.found()[i] = Found.read(in);
    }
    for (int i = 0; i < outputTypes.size(); i++) {
      result.cells()[i] = ValueCodec.readNullable(outputTypes.get(i), in);
    }
    return result;
  }
}
