package dev.footfall.history;

import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** One pass over {@link Item#sorted} items. */
abstract class SortedPass<T> extends RichFlatMapFunction<Item, T> {
  private transient @Nullable Item previous;

  /** {@code first} says whether the item is its key's first. */
  abstract void visit(Item item, boolean first, Collector<T> out) throws Exception;

  @Override
  public final void flatMap(Item item, Collector<T> out) throws Exception {
    Item before = previous;
    boolean first = before == null || !before.key().equals(item.key());
    if (before != null && !first && item.order() < before.order()) {
      throw new IllegalStateException(
          "Flink has not sorted the input; leave execution.sorted-inputs.enabled on");
    }
    previous = item;
    visit(item, first, out);
  }
}
