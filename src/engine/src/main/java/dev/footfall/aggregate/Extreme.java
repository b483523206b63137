package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Computes {@code MIN} and {@code MAX}. The partial result is the encoded value itself. */
final class Extreme implements MergeableAggregate {
  private final ValueType type;
  private final boolean greatest;
  private final ByteWriter best = new ByteWriter();

  private Extreme(AggregateCall call, boolean greatest) {
    this.type = call.argumentTypes().get(0);
    this.greatest = greatest;
  }

  static Extreme least(AggregateCall call) {
    return new Extreme(call, false);
  }

  static Extreme greatest(AggregateCall call) {
    return new Extreme(call, true);
  }

  @Override
  public void clear() {
    best.clear();
  }

  @Override
  public void add(long time, ByteReader arguments) {
    merge(arguments);
  }

  @Override
  public void merge(ByteReader partial) {
    int order =
        Arrays.compareUnsigned(
            partial.array(), partial.position(), partial.end(), best.array(), 0, best.size());
    if (best.size() == 0 || (greatest ? order > 0 : order < 0)) {
      best.clear().write(partial);
    }
  }

  @Override
  public boolean mayDependOn(long time, ByteReader arguments) {
    return Arrays.equals(
        arguments.array(), arguments.position(), arguments.end(), best.array(), 0, best.size());
  }

  @Override
  public void write(ByteWriter out) {
    out.write(best.array(), 0, best.size());
  }

  @Override
  public @Nullable Object result(long asOf) {
    return best.size() == 0 ? null : ValueCodec.read(type, ByteReader.of(best.array()));
  }
}
