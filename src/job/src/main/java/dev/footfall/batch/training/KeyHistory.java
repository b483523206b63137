package dev.footfall.batch.training;

import dev.footfall.batch.SortRecord;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.RowChange;
import dev.footfall.window.ViewWindows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Follows one input through time, for one key after another. Times must not go back in a key. */
sealed interface KeyHistory {
  /**
   * The encoded values of the input's columns.
   *
   * @param present whether the key had an earlier event, or a row
   * @param failures how many of the values are NULL because they failed
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Values(long asOf, boolean present, byte[] bytes, int failures) {}

  void start(String key);

  /** Takes the next of the key's {@link InputRecords}. */
  void add(SortRecord record);

  /** Returns the values at a time that is after all the records so far. */
  Values at(long asOf);

  default void end() {}

  /** Adds a view's events to in-memory windows, and reads the windows when asked. */
  final class OfView implements KeyHistory {
    /**
     * Events are buffered until a question needs them or the buffer has this many. Most events of a
     * key that nobody asks about are therefore never aggregated.
     */
    private static final int MAX_BUFFERED = 10_000;

    private final List<Column> features;
    private final ViewWindows windows;
    private final List<SortRecord> buffered = new ArrayList<>();
    private String key = "";
    private boolean inWindows;
    private boolean hasEvents;

    OfView(View view, ClassLoader userCode) {
      features = view.schema().features();
      windows = ViewWindows.inMemory(view, userCode);
    }

    @Override
    public void start(String next) {
      key = next;
      inWindows = false;
      hasEvents = false;
    }

    @Override
    public void add(SortRecord record) {
      hasEvents = true;
      buffered.add(record);
      if (buffered.size() == MAX_BUFFERED) {
        aggregateBuffered();
      }
    }

    @Override
    public Values at(long asOf) {
      aggregateBuffered();
      @Nullable Object[] values = windows.at(key, asOf).values();
      ByteWriter bytes = new ByteWriter();
      for (int i = 0; i < features.size(); i++) {
        ExactValues.write(features.get(i).type(), values[i], bytes);
      }
      return new Values(asOf, hasEvents, bytes.toArray(), windows.failures());
    }

    @Override
    public void end() {
      if (inWindows) {
        windows.forget(key);
      }
      buffered.clear();
    }

    private void aggregateBuffered() {
      inWindows = true;
      for (SortRecord record : buffered) {
        ByteReader bytes = ByteReader.of(record.bytes());
        int kind = bytes.read();
        AggregateInput input = AggregateInput.read(key, bytes);
        if (kind == InputRecords.EVENT) {
          windows.add(input, Long.MAX_VALUE);
        } else {
          windows.change(
              RowChange.of(input, kind == InputRecords.ENTERS, record.order() / 2),
              Long.MAX_VALUE,
              Profile.NO_EVENT);
        }
      }
      buffered.clear();
    }
  }

  /** Keeps the newest version of a keyed table's row. */
  final class OfTable implements KeyHistory {
    private final byte[] nulls;
    private byte @Nullable [] row;

    OfTable(List<Column> columns) {
      ByteWriter bytes = new ByteWriter();
      columns.forEach(column -> ExactValues.write(column.type(), null, bytes));
      nulls = bytes.toArray();
    }

    @Override
    public void start(String key) {
      row = null;
    }

    @Override
    public void add(SortRecord record) {
      row = record.bytes()[0] == InputRecords.ENTERS ? record.bytes() : null;
    }

    @Override
    public Values at(long asOf) {
      return new Values(
          asOf, row != null, row == null ? nulls : Arrays.copyOfRange(row, 1, row.length), 0);
    }
  }
}
