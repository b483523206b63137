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
import dev.footfall.window.ViewWindows;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Goes once through each key's events and labels in time order, and reads the windows at each
 * label. An item's order is twice its instant, plus one for an event, so a label comes before the
 * events of its own instant. A label's bytes are its row number, which is the order of its result.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class PointInTimeJoin extends SortedPass<SortRecord> {
  /** The accumulator of labels whose key had no event before them. */
  static final String UNKNOWN = "footfall.unknown-labels";

  /** Events wait for a label, so that those of keys without one mostly cost nothing. */
  private static final int MOST_WAITING = 10_000;

  private final View view;
  private transient ViewWindows windows;
  private transient List<SortRecord> waiting;
  private transient @Nullable String open;
  private transient boolean known;

  PointInTimeJoin(View view) {
    this.view = view;
  }

  static SortRecord label(String key, long asOf, long row) {
    return new SortRecord(key, 2 * asOf, new ByteWriter().writeUnsigned(row).toArray());
  }

  /** An event that counts for the labels after the instant. */
  static SortRecord event(AggregateInput event, long knownAt) {
    ByteWriter bytes = new ByteWriter();
    event.write(bytes);
    return new SortRecord(event.key(), 2 * knownAt + 1, bytes.toArray());
  }

  @Override
  public void open() {
    JobClasses.releaseWith(getRuntimeContext());
    windows = ViewWindows.inMemory(view, getRuntimeContext().getUserCodeClassLoader());
    waiting = new ArrayList<>();
  }

  @Override
  protected void visit(SortRecord item) {
    if (item.order() % 2 == 0) {
      addWaiting(item.key());
      emit(result(item));
    } else {
      known = true;
      waiting.add(item);
      if (waiting.size() == MOST_WAITING) {
        addWaiting(item.key());
      }
    }
  }

  private SortRecord result(SortRecord label) {
    Profile profile = windows.at(label.key(), label.order() / 2);
    getRuntimeContext().getLongCounter(UNKNOWN).add(known ? 0L : 1L);
    getRuntimeContext().getLongCounter(RunReport.NULLED).add((long) windows.failures());
    ByteWriter values = new ByteWriter();
    for (int i = 0; i < view.features().size(); i++) {
      ValueCodec.writeNullable(view.features().get(i).value().type(), profile.values()[i], values);
    }
    return new SortRecord("", ByteReader.of(label.bytes()).readUnsigned(), values.toArray());
  }

  private void addWaiting(String key) {
    open = key;
    waiting.forEach(
        event ->
            windows.add(AggregateInput.read(key, ByteReader.of(event.bytes())), Long.MAX_VALUE));
    waiting.clear();
  }

  @Override
  protected void endOfKey() {
    if (open != null) {
      windows.forget(open);
    }
    open = null;
    known = false;
    waiting.clear();
  }
}
