package dev.footfall.aggregate;

import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The n most frequent values. */
final class MostFrequent implements MultisetAggregate {
  private final ValueType type;
  private final int limit;
  private long bytes;

  MostFrequent(AggregateCall call) {
    type = call.argumentTypes().get(0);
    limit = call.constants().get(0).intValue();
  }

  @Override
  public boolean ranks() {
    return true;
  }

  @Override
  public @Nullable Object result(Items items) {
    List<Object> values = new ArrayList<>();
    bytes = 0;
    items.byFrequency(
        item -> {
          bytes += item.end() - item.position();
          CollectionSize.check(values.size() + 1L, bytes);
          values.add(ValueCodec.read(type, item));
          return values.size() < limit;
        });
    return values.isEmpty() ? null : values;
  }
}
