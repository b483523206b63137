package dev.footfall.batch;

import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** One pass over {@link SortRecord#sorted} items. */
public abstract class SortedPass<T> extends RichFlatMapFunction<SortRecord, T> {
  private transient @Nullable SortRecord previous;

  /** {@code first} says whether the item is its key's first. */
  protected abstract void visit(SortRecord item, boolean first, Collector<T> out) throws Exception;

  @Override
  public final void flatMap(SortRecord item, Collector<T> out) throws Exception {
    SortRecord before = previous;
    boolean first = before == null || !before.key().equals(item.key());
    if (before != null && !first && item.order() < before.order()) {
      throw new IllegalStateException(
          "Flink has not sorted the input; leave execution.sorted-inputs.enabled on");
    }
    previous = item;
    visit(item, first, out);
  }
}
