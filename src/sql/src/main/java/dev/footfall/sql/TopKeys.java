package dev.footfall.sql;

import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@code TOP_KEYS(map, n)}: the keys of the n largest values, with the smaller key first
 * among equal values. It is public only because Flink's generated code calls it.
 */
public final class TopKeys extends ScalarFunction implements SpecializedFunction {
  static final String NAME = "TOP_KEYS";

  private static final long serialVersionUID = 1L;

  @SuppressWarnings("ArrayRecordComponent")
  private record Ranked(Object key, byte[] keyBytes, byte[] valueBytes) {}

  private static final Comparator<Ranked> ORDER =
      Comparator.comparing(Ranked::valueBytes, Arrays::compareUnsigned)
          .reversed()
          .thenComparing(Ranked::keyBytes, Arrays::compareUnsigned);

  private final ValueType type;

  TopKeys() {
    this(ValueType.map(ValueType.STRING, ValueType.BIGINT));
  }

  private TopKeys(ValueType type) {
    this.type = type;
  }

  @Override
  public UserDefinedFunction specialize(SpecializedContext context) {
    return new TopKeys(mapType(context.getCallContext()));
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder()
        .inputTypeStrategy(
            InputTypeStrategies.sequence(
                InputTypeStrategies.logical(LogicalTypeRoot.MAP),
                InputTypeStrategies.explicit(DataTypes.INT())))
        .outputTypeStrategy(
            call ->
                Optional.of(
                    FlinkTypes.toFlink(ValueType.array(mapType(call).child(0)))
                        .bridgedTo(List.class)))
        .build();
  }

  /** Entries whose key or value is NULL are skipped. */
  public @Nullable List<Object> eval(@Nullable Map<?, ?> map, @Nullable Integer count) {
    if (map == null || count == null) {
      return null;
    }
    List<Ranked> entries = new ArrayList<>(map.size());
    ByteWriter scratch = new ByteWriter();
    map.forEach(
        (key, value) -> {
          if (key != null && value != null) {
            entries.add(new Ranked(key, encode(0, key, scratch), encode(1, value, scratch)));
          }
        });
    return entries.stream().sorted(ORDER).limit(Math.max(0, count)).map(Ranked::key).toList();
  }

  private byte[] encode(int child, Object value, ByteWriter scratch) {
    ValueCodec.write(
        type.child(child),
        Objects.requireNonNull(FlinkValues.fromFlink(type.child(child), value)),
        scratch.clear());
    return scratch.toArray();
  }

  private static ValueType mapType(CallContext call) {
    try {
      return FlinkTypes.fromFlink(call.getArgumentDataTypes().get(0).getLogicalType());
    } catch (IllegalArgumentException unsupported) {
      throw call.newValidationError("%s", unsupported.getMessage());
    }
  }
}
