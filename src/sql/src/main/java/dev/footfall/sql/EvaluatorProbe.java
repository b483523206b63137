package dev.footfall.sql;

import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.FunctionKind;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.module.Module;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.jspecify.annotations.Nullable;

/**
 * Obtains Flink's code generator for scalar expressions. Flink gives it only to a function that is
 * being specialized. This class is such a function: we plan a call of it, keep the generator that
 * Flink passes in, and abort the planning.
 */
final class EvaluatorProbe implements SpecializedFunction, Module {
  private static final String NAME = "footfall_probe";

  private @Nullable ExpressionEvaluatorFactory factory;

  private EvaluatorProbe() {}

  static ExpressionEvaluatorFactory factoryOf(TableEnvironment flink) {
    EvaluatorProbe probe = new EvaluatorProbe();
    flink.loadModule(NAME, probe);
    try {
      flink.explainSql("SELECT " + NAME + "()");
    } catch (RuntimeException stopped) {
      if (probe.factory == null) {
        throw stopped;
      }
    } finally {
      flink.unloadModule(NAME);
    }
    return Objects.requireNonNull(probe.factory);
  }

  @Override
  public Set<String> listFunctions() {
    return Set.of(NAME);
  }

  @Override
  public Optional<FunctionDefinition> getFunctionDefinition(String name) {
    return name.equalsIgnoreCase(NAME) ? Optional.of(this) : Optional.empty();
  }

  @Override
  public UserDefinedFunction specialize(SpecializedContext context) {
    factory = context;
    throw new IllegalStateException("The rest of the plan is not needed");
  }

  @Override
  public FunctionKind getKind() {
    return FunctionKind.SCALAR;
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder()
        .outputTypeStrategy(TypeStrategies.explicit(DataTypes.INT()))
        .build();
  }
}
