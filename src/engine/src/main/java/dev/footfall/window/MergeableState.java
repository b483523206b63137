package dev.footfall.window;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.aggregate.MergeableAggregate;
import dev.footfall.feature.Measure;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.Summary;
import dev.footfall.window.page.TreeReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link MergeableAggregate}'s one tree: a partial result for each slice that holds events. */
final class MergeableState extends MeasureState {
  private static final long NO_SLICE = Long.MAX_VALUE;

  private record Merge(MergeableAggregate fold, AggregateCall call) implements Summary {
    @Override
    public void entry(ByteReader value) {
      fold.merge(value);
    }

    @Override
    public void run(ByteReader summary) {
      fold.merge(summary);
    }

    @Override
    public void write(ByteWriter out) {
      fold.write(out);
    }

    @Override
    public Summary fresh() {
      return new Merge((MergeableAggregate) call.function().create(call), call);
    }
  }

  private final MergeableAggregate fold;
  private final Merge merge;

  /** Whether slices enter the window and never leave, so that those inside can become one. */
  private final boolean gathers;

  MergeableState(MergeableAggregate fold, Measure measure, int tree, PageCache pages) {
    super(measure.window(), tree, pages);
    this.fold = fold;
    merge = new Merge(fold, measure.call());
    gathers =
        window.lower().isEmpty() && !window.upper().isEmpty() && fold.slice(0) == Long.MIN_VALUE;
  }

  @Override
  int trees() {
    return 1;
  }

  @Override
  void add(KeyState state, List<AggregateInput> events, int input) {
    long start = window.start(state.asOf);
    long loaded = NO_SLICE;
    for (int i = 0; i < events.size(); i++) {
      long time = events.get(i).time();
      byte[] arguments = events.get(i).inputs()[input];
      if (arguments != null && time >= start) {
        loaded = turnTo(state, loaded, Math.max(window.slice(time), fold.slice(time)));
        fold.add(time, bytes.wrap(arguments));
      }
    }
    if (loaded != NO_SLICE) {
      save();
    }
  }

  @Override
  long settle(KeyState state) {
    if (state.root().length(timeline) == 0) {
      return TimeWindow.NEVER;
    }
    if (gathers) {
      gather(state);
    }
    long next = expire(state);
    return state.root().length(timeline) == 0 ? next : Math.min(next, fold.nextChange(state.asOf));
  }

  @Override
  @Nullable Object result(KeyState state) {
    fold.clear();
    ByteWriter from =
        window.upper().isEmpty() ? null : SliceKey.before(window.end(state.asOf), key);
    reader.summarize(state, timeline, from, merge);
    return fold.result(state.asOf);
  }

  @Override
  void expired(KeyState state, TreeReader.Entry entry) {
    // The result is merged afresh from the slices that remain.
  }

  private void gather(KeyState state) {
    List<TreeReader.Entry> inside;
    do {
      inside = reader.scan(state, timeline, SliceKey.before(window.end(state.asOf), key), BATCH);
      for (TreeReader.Entry entry : inside) {
        if (SliceKey.read(bytes.wrap(entry.key())) != SliceKey.OLDEST) {
          remove(state, entry);
          load(state, SliceKey.OLDEST);
          fold.merge(bytes.wrap(entry.value()));
          save();
        }
      }
    } while (inside.size() == BATCH);
  }

  /** A run of events in one slice shares one visit to the tree. */
  private long turnTo(KeyState state, long loaded, long slice) {
    if (slice != loaded) {
      if (loaded != NO_SLICE) {
        save();
      }
      load(state, slice);
    }
    return slice;
  }

  private void load(KeyState state, long slice) {
    ByteReader partial = writer.find(state, timeline, SliceKey.write(slice, key));
    fold.clear();
    if (partial != null) {
      fold.merge(partial);
    }
  }

  private void save() {
    fold.write(value.clear());
    writer.put(key, value);
  }
}
