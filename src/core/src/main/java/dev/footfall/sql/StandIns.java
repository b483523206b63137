package dev.footfall.sql;

import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.value.ValueType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.FunctionKind;
import org.apache.flink.table.module.Module;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.inference.TypeStrategy;

/** Our functions as Flink's validator sees them: each has a type, and no implementation. */
final class StandIns implements Module {
  private final Map<String, FunctionDefinition> functions = new HashMap<>();

  StandIns() {
    TypeStrategy instant = TypeStrategies.explicit(DataTypes.TIMESTAMP_LTZ(3).notNull());
    functions.put("AGO", new StandIn(FunctionKind.SCALAR, instant));
    functions.put("TODAY", new StandIn(FunctionKind.SCALAR, instant));
    Arrays.stream(AggregateFunction.values())
        .filter(function -> !function.builtIn())
        .forEach(
            function ->
                functions.put(
                    function.name(),
                    new StandIn(FunctionKind.AGGREGATE, call -> resultType(function, call))));
  }

  @Override
  public Set<String> listFunctions() {
    return Set.copyOf(functions.keySet());
  }

  @Override
  public Optional<FunctionDefinition> getFunctionDefinition(String name) {
    return Optional.ofNullable(functions.get(name.toUpperCase(Locale.ROOT)));
  }

  private static Optional<DataType> resultType(AggregateFunction function, CallContext call) {
    if (call.getArgumentDataTypes().size() != function.arguments() + function.parameters().size()) {
      throw call.newValidationError("write %s", Aggregates.usage(function));
    }
    List<ValueType> arguments =
        call.getArgumentDataTypes().stream()
            .limit(function.arguments())
            .map(type -> FlinkTypes.fromFlink(type.getLogicalType()))
            .toList();
    return Optional.of(FlinkTypes.toFlink(function.resultType(arguments)));
  }

  private record StandIn(FunctionKind kind, TypeStrategy result) implements FunctionDefinition {
    @Override
    public FunctionKind getKind() {
      return kind;
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory types) {
      return TypeInference.newBuilder().outputTypeStrategy(result).build();
    }
  }
}
