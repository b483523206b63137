package dev.footfall.window;

import dev.footfall.time.TimeWindow;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.TreeWriter;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Maintains several aggregates side by side in one root.
 *
 * <p>Each aggregate of a {@link Level} also has a count, over the same window, of its rows that are
 * {@link #FAILED}. It has no result while that is above zero.
 */
final class MeasureSet implements Aggregation {
  /** Stands for arguments that could not be computed. It is compared by identity. */
  static final byte[] FAILED = {};

  private final List<MeasureState> measures;
  private final int[] inputs;
  private final List<MeasureState> failures;
  private final TreeWriter writer;
  private final List<MeasureState> all;

  /**
   * Creates the set.
   *
   * @param inputs for each aggregate, the index of its arguments in an {@link AggregateInput}
   * @param failures the count of failed rows for each aggregate. It is empty for measures, which
   *     never get such rows.
   */
  MeasureSet(
      List<MeasureState> measures,
      List<Integer> inputs,
      List<MeasureState> failures,
      PageCache pages) {
    this.measures = measures;
    this.inputs = inputs.stream().mapToInt(Integer::intValue).toArray();
    this.failures = failures;
    all = Stream.concat(measures.stream(), failures.stream()).toList();
    writer = new TreeWriter(pages);
  }

  int size() {
    return measures.size();
  }

  /** Returns the bits that mark an aggregate in {@link KeyState#touched}. */
  long bit(int index) {
    return measures.get(index).bit | (failures.isEmpty() ? 0 : failures.get(index).bit);
  }

  /** Returns a result. Throws ArithmeticException if it is past a limit, or has a failed row. */
  @Nullable Object result(KeyState state, int index) {
    if (!failures.isEmpty() && hasAny(state, failures.get(index))) {
      throw new ArithmeticException("A row of the aggregate cannot be computed");
    }
    return measures.get(index).result(state);
  }

  @Override
  public void add(KeyState state, List<AggregateInput> events, BitSet indexes) {
    for (int i = indexes.nextSetBit(0); i >= 0; i = indexes.nextSetBit(i + 1)) {
      if (failures.isEmpty()) {
        measures.get(i).add(state, events, inputs[i]);
        continue;
      }
      for (AggregateInput event : events) {
        add(state, i, event.time(), event.inputs()[inputs[i]]);
      }
    }
  }

  void add(KeyState state, int index, long time, byte @Nullable [] arguments) {
    if (arguments != null) {
      (arguments == FAILED ? failures : measures).get(index).add(state, time, arguments);
    }
  }

  @Override
  public boolean retract(KeyState state, AggregateInput event, BitSet indexes) {
    boolean retracted = true;
    for (int i = indexes.nextSetBit(0); i >= 0; i = indexes.nextSetBit(i + 1)) {
      retracted &= retract(state, i, event.time(), event.inputs()[inputs[i]]);
    }
    return retracted;
  }

  boolean retract(KeyState state, int index, long time, byte @Nullable [] arguments) {
    return arguments == null
        || (arguments == FAILED ? failures : measures).get(index).retract(state, time, arguments);
  }

  @Override
  public long settle(KeyState state) {
    long next = TimeWindow.NEVER;
    for (int i = 0; i < all.size(); i++) {
      next = Math.min(next, all.get(i).settle(state));
    }
    return next;
  }

  @Override
  public MeasureSet results() {
    return this;
  }

  @Override
  public void rederive(KeyState state) {
    // Measures count events, so nothing here is derived.
  }

  @Override
  public void clear(KeyState state) {
    for (MeasureState measure : all) {
      for (int part = 0; part < measure.trees(); part++) {
        writer.clear(state, measure.timeline + part);
      }
    }
  }

  @Override
  public void visitRows(KeyState state, RowVisitor visitor) {
    // The rows of a measure are events, which it does not keep.
  }

  private static boolean hasAny(KeyState state, MeasureState count) {
    return state.root().length(count.timeline) > 0 && !Long.valueOf(0).equals(count.result(state));
  }
}
