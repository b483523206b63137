package dev.footfall.batch.training;

import dev.footfall.batch.SortRecord;
import dev.footfall.batch.SortedPass;
import dev.footfall.feature.View;
import dev.footfall.pipeline.runtime.JobClasses;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.schema.Profile;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.RowChange;
import dev.footfall.window.ViewWindows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Computes the features of each label. It receives one key's events and labels in time order, adds
 * the events to in-memory windows, and reads the windows at each label.
 *
 * <p>A record's sort order is twice its time, plus one for an event. A label therefore comes before
 * the events of the same millisecond, and does not see them. A label's payload is its row number,
 * which becomes the sort order of its result.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class PointInTimeJoin extends SortedPass<SortRecord> {
  /**
   * Events are buffered until a label needs them or the buffer has this many. Most events of a key
   * that has no label are therefore never aggregated.
   */
  private static final int MAX_BUFFERED = 10_000;

  // The first byte of a record that is not a label, which its input follows.
  private static final byte EVENT = 0;
  private static final byte ENTERS = 1;
  private static final byte LEAVES = 2;

  // The first byte of a result, which the features' values follow.
  private static final byte NO_EVENTS = 0;
  private static final byte ONLY_LATER_EVENTS = 1;
  private static final byte EARLIER_EVENTS = 2;

  private final View view;
  private transient ViewWindows windows;
  private transient List<SortRecord> buffered;
  private transient @Nullable String keyInWindows;
  private transient boolean hasEvents;

  /** The results that wait to learn whether their key has later events. */
  private transient List<SortRecord> beforeEvents;

  PointInTimeJoin(View view) {
    this.view = view;
  }

  static SortRecord label(String key, long asOf, long row) {
    return new SortRecord(key, 2 * asOf, new ByteWriter().writeUnsigned(row).toArray());
  }

  /** Returns the record of an event that is visible to labels after {@code knownAt}. */
  static SortRecord event(AggregateInput event, long knownAt) {
    return record(EVENT, event, knownAt);
  }

  /**
   * Returns the record of a keyed table's row that enters or leaves for labels after {@code at}.
   */
  static SortRecord row(AggregateInput row, boolean enters, long at) {
    return record(enters ? ENTERS : LEAVES, row, at);
  }

  private static SortRecord record(byte kind, AggregateInput input, long at) {
    ByteWriter bytes = new ByteWriter().write(kind);
    input.write(bytes);
    return new SortRecord(input.key(), 2 * at + 1, bytes.toArray());
  }

  /** Whether the key of a result has an event at any time. */
  static boolean hasEvents(byte[] result) {
    return result[0] != NO_EVENTS;
  }

  /** Whether the key of a result had an event before the label's time. */
  static boolean hasEarlierEvents(byte[] result) {
    return result[0] == EARLIER_EVENTS;
  }

  /** Returns a reader of a result's feature values. */
  static ByteReader values(byte[] result) {
    return ByteReader.of(Arrays.copyOfRange(result, 1, result.length));
  }

  @Override
  public void open() {
    JobClasses.releaseWith(getRuntimeContext());
    windows = ViewWindows.inMemory(view, getRuntimeContext().getUserCodeClassLoader());
    buffered = new ArrayList<>();
    beforeEvents = new ArrayList<>();
  }

  @Override
  protected void visit(SortRecord record) {
    if (record.order() % 2 == 0) {
      aggregateBuffered(record.key());
      SortRecord result = result(record);
      if (hasEvents) {
        emit(result);
      } else {
        beforeEvents.add(result);
      }
    } else {
      hasEvents = true;
      buffered.add(record);
      if (buffered.size() == MAX_BUFFERED) {
        aggregateBuffered(record.key());
      }
    }
  }

  private SortRecord result(SortRecord label) {
    Profile profile = windows.at(label.key(), label.order() / 2);
    getRuntimeContext().getLongCounter(RunReport.NULLED).add((long) windows.failures());
    ByteWriter values = new ByteWriter().writeUnsigned(hasEvents ? EARLIER_EVENTS : NO_EVENTS);
    for (int i = 0; i < view.features().size(); i++) {
      ValueCodec.writeNullable(view.features().get(i).value().type(), profile.values()[i], values);
    }
    return new SortRecord("", ByteReader.of(label.bytes()).readUnsigned(), values.toArray());
  }

  private void aggregateBuffered(String key) {
    keyInWindows = key;
    for (SortRecord record : buffered) {
      ByteReader bytes = ByteReader.of(record.bytes());
      int kind = bytes.read();
      AggregateInput input = AggregateInput.read(key, bytes);
      if (kind == EVENT) {
        windows.add(input, Long.MAX_VALUE);
      } else {
        windows.change(
            RowChange.of(input, kind == ENTERS, record.order() / 2),
            Long.MAX_VALUE,
            Profile.NO_EVENT);
      }
    }
    buffered.clear();
  }

  @Override
  protected void endOfKey() {
    if (keyInWindows != null) {
      windows.forget(keyInWindows);
    }
    for (SortRecord result : beforeEvents) {
      result.bytes()[0] = hasEvents ? ONLY_LATER_EVENTS : NO_EVENTS;
      emit(result);
    }
    beforeEvents.clear();
    keyInWindows = null;
    hasEvents = false;
    buffered.clear();
  }
}
