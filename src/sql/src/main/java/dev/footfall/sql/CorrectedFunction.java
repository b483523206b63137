package dev.footfall.sql;

import dev.footfall.scalar.Operation;
import dev.footfall.value.ValueType;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.jspecify.annotations.Nullable;

/**
 * Lets generated code call an {@link Operation}, and is public only for that reason. The result is
 * NULL if the first or the second argument is. This is the per-event path.
 */
public final class CorrectedFunction extends ScalarFunction {
  private static final long serialVersionUID = 1L;

  private final Operation operation;
  private final ValueType first;
  private final ValueType result;

  /** Whether the operation itself may give NULL. A user's function may take only NOT NULL types. */
  private final boolean nullable;

  CorrectedFunction(Operation operation, ValueType first, ValueType result, boolean nullable) {
    this.nullable = nullable;
    this.operation = operation;
    this.first = first;
    this.result = result;
  }

  public @Nullable Object eval(@Nullable Object a) {
    Object value = FlinkValues.fromFlink(first, a);
    return value == null
        ? null
        : FlinkValues.toFlink(result, operation.apply(new Object[] {value}));
  }

  public @Nullable Object eval(@Nullable Object a, @Nullable Object b) {
    return a == null || b == null ? null : operation.apply(new Object[] {a, b});
  }

  public @Nullable Object eval(
      @Nullable Object a, @Nullable Object b, @Nullable Object c, @Nullable Object d) {
    return a == null || b == null ? null : operation.apply(new Object[] {a, b, c, d});
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    DataType type = FlinkTypes.toFlink(result);
    return TypeInference.newBuilder()
        .outputTypeStrategy(
            nullable
                ? TypeStrategies.explicit(type)
                : TypeStrategies.nullableIfArgs(TypeStrategies.explicit(type.notNull())))
        .build();
  }
}
