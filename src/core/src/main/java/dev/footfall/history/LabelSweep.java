package dev.footfall.history;

import dev.footfall.feature.View;
import dev.footfall.pipeline.intake.RunReport;
import dev.footfall.pipeline.sink.JobClasses;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.window.Contribution;
import dev.footfall.window.Profile;
import dev.footfall.window.ViewWindows;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Goes once through each key's events and labels in time order, and reads the windows at each
 * label. An item's order is twice its instant, plus one for an event, so a label comes before the
 * events of its own instant. A label's bytes are its row number, which is the order of its result.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class LabelSweep extends SortedPass<Item> {
  /** The accumulator of labels whose key had no event before them. */
  static final String UNKNOWN = "footfall.unknown-labels";

  /** Events wait for a label, so that those of keys without one mostly cost nothing. */
  private static final int MOST_WAITING = 10_000;

  private final View view;
  private transient ViewWindows windows;
  private transient List<Item> waiting;
  private transient @Nullable String open;
  private transient boolean known;

  LabelSweep(View view) {
    this.view = view;
  }

  static Item label(String key, long asOf, long row) {
    return new Item(key, 2 * asOf, new ByteWriter().writeUnsigned(row).toArray());
  }

  /** An event that counts for the labels after the instant. */
  static Item event(Contribution event, long knownAt) {
    ByteWriter bytes = new ByteWriter();
    event.write(bytes);
    return new Item(event.key(), 2 * knownAt + 1, bytes.toArray());
  }

  @Override
  public void open(OpenContext context) {
    JobClasses.releaseWith(getRuntimeContext());
    windows = ViewWindows.inMemory(view, getRuntimeContext().getUserCodeClassLoader());
    waiting = new ArrayList<>();
  }

  @Override
  void visit(Item item, boolean first, Collector<Item> out) {
    if (first) {
      forgetKey();
    }
    if (item.order() % 2 == 0) {
      addWaiting(item.key());
      out.collect(result(item));
    } else {
      known = true;
      waiting.add(item);
      if (waiting.size() == MOST_WAITING) {
        addWaiting(item.key());
      }
    }
  }

  private Item result(Item label) {
    Profile profile = windows.at(label.key(), label.order() / 2);
    getRuntimeContext().getLongCounter(UNKNOWN).add(known ? 0L : 1L);
    getRuntimeContext().getLongCounter(RunReport.NULLED).add((long) windows.failures());
    ByteWriter values = new ByteWriter();
    for (int i = 0; i < view.features().size(); i++) {
      ValueCodec.writeNullable(view.features().get(i).value().type(), profile.values()[i], values);
    }
    return new Item("", ByteReader.of(label.bytes()).readUnsigned(), values.toArray());
  }

  private void addWaiting(String key) {
    open = key;
    waiting.forEach(
        event -> windows.add(Contribution.read(key, ByteReader.of(event.bytes())), Long.MAX_VALUE));
    waiting.clear();
  }

  private void forgetKey() {
    if (open != null) {
      windows.forget(open);
    }
    open = null;
    known = false;
    waiting.clear();
  }
}
