package dev.footfall.sql;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.FunctionKind;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.module.Module;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;

/**
 * The Flink module that declares Footfall's SQL functions, so that Flink can validate and type
 * queries that call them. Flink can run only {@code PREDICT}, {@code TOP_KEYS} and each {@link
 * VectorFunction}. The others are stand-ins for what Footfall's engine computes.
 */
public final class StandIns implements Module {
  private final Map<String, FunctionDefinition> functions = new HashMap<>();

  /**
   * Creates the module.
   *
   * @param inView true if Footfall's engine will run the expressions, and false if Flink will
   */
  public StandIns(ModelSource models, boolean inView) {
    functions.put(PredictDefinition.NAME, new PredictDefinition(models, inView));
    Stream.of("AGO", "TODAY").forEach(name -> functions.put(name, new ClockStandIn(name)));
    functions.put(TopKeys.NAME, new TopKeys());
    for (VectorFunction.Name name : VectorFunction.Name.values()) {
      functions.put(name.name(), new VectorFunction(name, inView));
    }
    Aggregates.written().stream()
        .filter(function -> !function.builtIn())
        .forEach(function -> functions.put(function.name(), new AggregateStandIn(function)));
  }

  /**
   * Lets a file's own function have the name of a {@link VectorFunction}, which the definitions of
   * a running pipeline may have given it.
   */
  StandIns yielding(String name) {
    if (functions.get(name) instanceof VectorFunction) {
      functions.remove(name);
    }
    return this;
  }

  @Override
  public Set<String> listFunctions() {
    return Set.copyOf(functions.keySet());
  }

  @Override
  public Optional<FunctionDefinition> getFunctionDefinition(String name) {
    return Optional.ofNullable(functions.get(name.toUpperCase(Locale.ROOT)));
  }

  /** Returns the error for a stand-in that Flink is about to run itself. */
  static ValidationException outsideViews(String name, String reason) {
    return new ValidationException(
        "%s works only in a view that Footfall's engine keeps%s. Put the GROUP BY in a CREATE VIEW of the footfall catalog, not a TEMPORARY one, and select from that."
            .formatted(name, reason));
  }

  private record ClockStandIn(String name) implements SpecializedFunction {
    @Override
    public UserDefinedFunction specialize(SpecializedContext context) {
      throw outsideViews(name, ", since in Flink's own aggregation a value would never decay");
    }

    @Override
    public FunctionKind getKind() {
      return FunctionKind.SCALAR;
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory types) {
      return TypeInference.newBuilder()
          .outputTypeStrategy(TypeStrategies.explicit(DataTypes.TIMESTAMP_LTZ(3).notNull()))
          .build();
    }
  }
}
