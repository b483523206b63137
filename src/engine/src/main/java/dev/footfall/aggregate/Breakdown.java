package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Computes {@code VALUE_COUNTS} and {@code SUM_BY}, which map each item to its count or sum. */
final class Breakdown<W extends RetractableAccumulator & MergeableAggregate>
    implements MultisetAggregate {
  private final ValueType keyType;
  private final Supplier<W> accumulators;
  private long bytes;

  private Breakdown(AggregateCall call, Supplier<W> accumulators) {
    this.keyType = call.argumentTypes().get(0);
    this.accumulators = accumulators;
  }

  static MultisetAggregate counts(AggregateCall call) {
    return new Breakdown<>(call, Count::new);
  }

  static MultisetAggregate sums(AggregateCall call) {
    return new Breakdown<>(
        call, () -> new Sum(call.argumentTypes().get(1), call.resultType().child(1), false));
  }

  @Override
  public void skipItem(ByteReader arguments) {
    ValueCodec.read(keyType, arguments);
  }

  @Override
  public RetractableAccumulator newAccumulator() {
    return accumulators.get();
  }

  @Override
  public @Nullable Object result(Items items) {
    CollectionSize.check(items.distinct(), 0);
    Map<Object, @Nullable Object> map = new LinkedHashMap<>();
    W accumulator = accumulators.get();
    bytes = 0;
    items.forEach(
        (item, partial) -> {
          bytes += item.end() - item.position();
          CollectionSize.check(0, bytes);
          accumulator.clear();
          accumulator.merge(partial);
          map.put(ValueCodec.read(keyType, item), accumulator.result(0));
        });
    return map.isEmpty() ? null : map;
  }
}
