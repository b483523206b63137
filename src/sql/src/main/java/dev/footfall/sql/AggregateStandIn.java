package dev.footfall.sql;

import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.value.ValueType;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.ArgumentCount;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.ConstantArgumentCount;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.InputTypeStrategy;
import org.apache.flink.table.types.inference.Signature;
import org.apache.flink.table.types.inference.TypeInference;

/**
 * Declares one of Footfall's aggregates to Flink, so that Flink can validate and type its calls. It
 * cannot be run. Flink's planner requires this base class.
 */
final class AggregateStandIn
    extends org.apache.flink.table.functions.AggregateFunction<Object, Object>
    implements SpecializedFunction {
  private final AggregateFunction named;

  AggregateStandIn(AggregateFunction function) {
    named = function;
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder()
        .inputTypeStrategy(new AnyArguments())
        .outputTypeStrategy(this::resultType)
        .build();
  }

  @Override
  public UserDefinedFunction specialize(SpecializedContext context) {
    throw cannotRun();
  }

  @Override
  public Object createAccumulator() {
    throw cannotRun();
  }

  @Override
  public Object getValue(Object accumulator) {
    throw cannotRun();
  }

  private ValidationException cannotRun() {
    return StandIns.outsideViews(named.name(), "");
  }

  private Optional<DataType> resultType(CallContext call) {
    AggregateFunction function = named.withOperands(call.getArgumentDataTypes().size());
    if (call.getArgumentDataTypes().size() != function.arguments() + function.parameters().size()) {
      throw call.newValidationError("write %s", Aggregates.usage(function));
    }
    List<ValueType> arguments =
        call.getArgumentDataTypes().stream()
            .limit(function.arguments())
            .map(type -> FlinkTypes.fromFlink(type.getLogicalType()))
            .toList();
    try {
      return Optional.of(FlinkTypes.toFlink(function.resultType(arguments)));
    } catch (IllegalArgumentException wrong) {
      throw call.newValidationError("%s", wrong.getMessage());
    }
  }

  /**
   * Accepts any arguments, and does not ask for their types in Flink's first pass, which cannot
   * type a CAST of a ROW yet.
   */
  private record AnyArguments() implements InputTypeStrategy {
    @Override
    public ArgumentCount getArgumentCount() {
      return ConstantArgumentCount.any();
    }

    @Override
    public Optional<List<DataType>> inferInputTypes(CallContext call, boolean checking) {
      return checking ? Optional.of(call.getArgumentDataTypes()) : Optional.empty();
    }

    @Override
    public List<Signature> getExpectedSignatures(FunctionDefinition definition) {
      return InputTypeStrategies.WILDCARD.getExpectedSignatures(definition);
    }
  }
}
