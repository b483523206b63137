package dev.footfall.batch.training;

import dev.footfall.batch.SortRecord;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.eval.ViewInput;
import dev.footfall.event.EventRow;
import dev.footfall.feature.RequestView;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.AggregateInput;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns one table's events or versions into the records that {@link PointInTimeJoin} reads, for all
 * the inputs at once. An instance is for one thread. This is the per-event path.
 *
 * <p>A record's key is a character for its input, and then the input's own key. Its first byte is
 * its kind. An {@link AggregateInput} follows for a view, and the values of a row that enters for a
 * keyed table.
 */
final class InputRecords implements Serializable {
  static final byte EVENT = 0;
  static final byte ENTERS = 1;
  static final byte LEAVES = 2;

  private static final char FIRST_INPUT = 'A';

  /** For each view of the definitions, its index among the inputs, or -1. */
  private final int[] inputOfView;

  /** The index of the input that is the table itself, or -1. */
  private final int own;

  private final List<Column> columns;
  private final int[] cells;

  /** When the key's next newer version became known. */
  private long until = Long.MAX_VALUE;

  InputRecords(LookupInputs inputs, EventTable table) {
    List<String> names = inputs.list().stream().map(RequestView.Input::name).toList();
    inputOfView =
        inputs.definitions().views().stream()
            .mapToInt(view -> names.indexOf(view.name()))
            .toArray();
    own = names.indexOf(table.name());
    columns = own < 0 ? List.of() : inputs.list().get(own).columns();
    cells = columns.stream().map(Column::name).mapToInt(table::indexOf).toArray();
  }

  static String sortKey(int input, String key) {
    return (char) (FIRST_INPUT + input) + key;
  }

  static int input(SortRecord record) {
    return record.key().charAt(0) - FIRST_INPUT;
  }

  static String key(SortRecord record) {
    return record.key().substring(1);
  }

  /** Emits the records of an event that counts for the questions after {@code knownAt}. */
  void event(EventEvaluator.Accepted event, long knownAt, Consumer<SortRecord> out) {
    forViews(EVENT, event, knownAt, out);
  }

  /** Is called before the newest version of each key. */
  void startKey() {
    until = Long.MAX_VALUE;
  }

  /**
   * Emits the records of the key's next older version. A question sees the newest of the versions
   * that were known before its time, so one that became known after a newer one is never seen.
   *
   * @param version null if the table cannot use it, so that it counts as a deletion
   */
  void version(
      String key,
      EventEvaluator.@Nullable Accepted version,
      long knownAt,
      Consumer<SortRecord> out) {
    if (knownAt >= until) {
      return;
    }
    if (version != null) {
      forViews(ENTERS, version, knownAt, out);
      if (until != Long.MAX_VALUE) {
        forViews(LEAVES, version, until, out);
      }
    }
    if (own >= 0) {
      out.accept(record(own, key, knownAt, row(version == null ? null : version.row())));
    }
    until = knownAt;
  }

  private ByteWriter row(@Nullable EventRow row) {
    if (row == null || Objects.requireNonNull(row.version()).deleted()) {
      return new ByteWriter().write(LEAVES);
    }
    ByteWriter bytes = new ByteWriter().write(ENTERS);
    for (int i = 0; i < cells.length; i++) {
      ExactValues.write(columns.get(i).type(), row.cells()[cells[i]], bytes);
    }
    return bytes;
  }

  private void forViews(
      byte kind, EventEvaluator.Accepted event, long at, Consumer<SortRecord> out) {
    for (ViewInput each : event.inputs()) {
      int input = inputOfView[each.view()];
      if (input >= 0) {
        ByteWriter bytes = new ByteWriter().write(kind);
        each.input().write(bytes);
        out.accept(record(input, each.input().key(), at, bytes));
      }
    }
  }

  private static SortRecord record(int input, String key, long at, ByteWriter bytes) {
    return new SortRecord(sortKey(input, key), 2 * at + 1, bytes.toArray());
  }
}
