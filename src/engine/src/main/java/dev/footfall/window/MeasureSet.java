package dev.footfall.window;

import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.TreeWriter;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Maintains several aggregates side by side in one root.
 *
 * <p>The aggregates of a {@link Level} have one more tree, which counts the rows that are {@link
 * #FAILED} in each. An aggregate with such a row has no result.
 */
final class MeasureSet implements Aggregation {
  /** Stands for arguments that could not be computed. It is compared by identity. */
  static final byte[] FAILED = {};

  static final int NO_TREE = -1;

  private final List<MeasureState> measures;
  private final int[] inputs;
  private final int failures;
  private final TreeWriter writer;
  private final ByteWriter key = new ByteWriter();
  private final ByteWriter value = new ByteWriter();

  /**
   * Creates the set.
   *
   * @param inputs for each aggregate, the index of its arguments in an {@link AggregateInput}
   * @param failures the tree of failed rows, or {@link #NO_TREE} for measures, which never get such
   *     rows
   */
  MeasureSet(List<MeasureState> measures, List<Integer> inputs, int failures, PageCache pages) {
    this.measures = measures;
    this.inputs = inputs.stream().mapToInt(Integer::intValue).toArray();
    this.failures = failures;
    writer = new TreeWriter(pages);
  }

  int size() {
    return measures.size();
  }

  /** Returns the bit that marks an aggregate in {@link KeyState#touched}. */
  long bit(int index) {
    return measures.get(index).bit;
  }

  /** Returns a result. Throws ArithmeticException if it is past a limit, or has a failed row. */
  @Nullable Object result(KeyState state, int index) {
    if (failures != NO_TREE
        && state.root().length(failures) > 0
        && findFailures(state, index) != null) {
      throw new ArithmeticException("A row of the aggregate cannot be computed");
    }
    return measures.get(index).result(state);
  }

  @Override
  public void add(KeyState state, List<AggregateInput> events, BitSet indexes) {
    for (int i = indexes.nextSetBit(0); i >= 0; i = indexes.nextSetBit(i + 1)) {
      if (failures == NO_TREE) {
        measures.get(i).add(state, events, inputs[i]);
        continue;
      }
      for (AggregateInput event : events) {
        add(state, i, event.time(), event.inputs()[inputs[i]]);
      }
    }
  }

  void add(KeyState state, int index, long time, byte @Nullable [] arguments) {
    if (arguments == FAILED) {
      countFailure(state, index, 1);
    } else if (arguments != null) {
      measures.get(index).add(state, time, arguments);
    }
  }

  @Override
  public boolean retract(KeyState state, AggregateInput event, BitSet indexes) {
    boolean all = true;
    for (int i = indexes.nextSetBit(0); i >= 0; i = indexes.nextSetBit(i + 1)) {
      all &= retract(state, i, event.time(), event.inputs()[inputs[i]]);
    }
    return all;
  }

  boolean retract(KeyState state, int index, long time, byte @Nullable [] arguments) {
    if (arguments == FAILED) {
      countFailure(state, index, -1);
      return true;
    }
    return arguments == null || measures.get(index).retract(state, time, arguments);
  }

  @Override
  public long settle(KeyState state) {
    long next = TimeWindow.NEVER;
    for (int i = 0; i < measures.size(); i++) {
      next = Math.min(next, measures.get(i).settle(state));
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
    for (MeasureState measure : measures) {
      for (int part = 0; part < measure.trees(); part++) {
        writer.clear(state, measure.timeline + part);
      }
    }
    if (failures != NO_TREE) {
      writer.clear(state, failures);
    }
  }

  @Override
  public void visitRows(KeyState state, RowVisitor visitor) {
    // The rows of a measure are events, which it does not keep.
  }

  private void countFailure(KeyState state, int index, int sign) {
    ByteReader before = findFailures(state, index);
    long count = sign + (before == null ? 0 : before.readUnsigned());
    if (count > 0) {
      writer.put(key, value.clear().writeUnsigned(count));
    } else if (before != null) {
      writer.remove();
    }
    state.touched |= bit(index);
  }

  private @Nullable ByteReader findFailures(KeyState state, int index) {
    return writer.find(state, failures, key.clear().writeOrdered(index));
  }
}
