package dev.footfall.sql;

import dev.footfall.scalar.Vectors;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.ArgumentCount;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.ConstantArgumentCount;
import org.apache.flink.table.types.inference.InputTypeStrategy;
import org.apache.flink.table.types.inference.Signature;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * Implements the SQL functions over arrays of numbers. It is public only because Flink's generated
 * code calls it.
 */
public final class VectorFunction extends ScalarFunction {
  private static final long serialVersionUID = 1L;

  /** The functions, by their names in SQL. */
  enum Name {
    DOT_PRODUCT,
    COSINE_SIMILARITY,
    INDEX_OF_MAX
  }

  private final Name name;
  private final boolean inView;

  /**
   * Creates the function. In a view, arrays of different lengths throw, so that the engine counts
   * the NULL that results. In Flink's own queries the function just returns NULL.
   */
  VectorFunction(Name name, boolean inView) {
    this.name = name;
    this.inView = inView;
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    boolean index = name == Name.INDEX_OF_MAX;
    return TypeInference.newBuilder()
        .inputTypeStrategy(new NumericArrays(name, index ? 1 : 2))
        .outputTypeStrategy(TypeStrategies.explicit(index ? DataTypes.INT() : DataTypes.DOUBLE()))
        .build();
  }

  public @Nullable Integer eval(@Nullable Number @Nullable [] numbers) {
    return numbers == null ? null : Vectors.indexOfMax(numbers);
  }

  public @Nullable Double eval(@Nullable Number @Nullable [] a, @Nullable Number @Nullable [] b) {
    if (a == null || b == null || (a.length != b.length && !inView)) {
      return null;
    } else if (a.length != b.length) {
      throw new IllegalArgumentException(
          "%s is given arrays of %d and %d numbers".formatted(name, a.length, b.length));
    }
    return name == Name.DOT_PRODUCT ? Vectors.dotProduct(a, b) : Vectors.cosineSimilarity(a, b);
  }

  private record NumericArrays(Name name, int count) implements InputTypeStrategy {
    @Override
    public ArgumentCount getArgumentCount() {
      return ConstantArgumentCount.of(count);
    }

    @Override
    public Optional<List<DataType>> inferInputTypes(CallContext call, boolean throwOnFailure) {
      for (DataType argument : call.getArgumentDataTypes()) {
        if (!(argument.getLogicalType() instanceof ArrayType array
            && array.getElementType().is(LogicalTypeFamily.NUMERIC))) {
          return call.fail(throwOnFailure, "%s takes arrays of numbers, not %s", name, argument);
        }
      }
      return Optional.of(call.getArgumentDataTypes());
    }

    @Override
    public List<Signature> getExpectedSignatures(FunctionDefinition definition) {
      return List.of(
          Signature.of(Collections.nCopies(count, Signature.Argument.of("ARRAY<NUMERIC>"))));
    }
  }
}
