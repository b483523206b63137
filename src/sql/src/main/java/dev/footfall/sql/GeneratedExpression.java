package dev.footfall.sql;

import dev.footfall.FootfallException;
import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.Expression;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluator;
import org.apache.flink.util.SerializedValue;
import org.jspecify.annotations.Nullable;

/**
 * An expression whose code Flink generated.
 *
 * @param inputs the cells that the code takes, in order
 * @param code kept serialized, because Flink's evaluator can be opened only once, and because the
 *     user's functions in it need the user's class loader
 */
record GeneratedExpression(
    ValueType type,
    String canonical,
    List<ColumnReference> inputs,
    SerializedValue<ExpressionEvaluator> code)
    implements Expression {

  @Override
  public Evaluator open(ClassLoader userCode) {
    try {
      FunctionContext context = new FunctionContext(null, userCode, new Configuration());
      return new Opened(this, code.deserializeValue(userCode).open(context));
    } catch (IOException | ClassNotFoundException failure) {
      throw new FootfallException(
          "A function of the definitions cannot be loaded ("
              + failure
              + "). Name its jar in FOOTFALL_JARS, or put it in Flink's lib folder.",
          failure);
    }
  }

  /** Runs the generated code. It is on the per-event path, so it reuses the array of arguments. */
  private static final class Opened implements Evaluator {
    private final ValueType type;
    private final ColumnReference[] inputs;
    private final @Nullable Object[] arguments;
    private final MethodHandle code;

    Opened(GeneratedExpression expression, MethodHandle code) {
      this.type = expression.type();
      this.inputs = expression.inputs().toArray(ColumnReference[]::new);
      this.arguments = new Object[inputs.length];
      this.code = code.asType(code.type().generic()).asSpreader(Object[].class, inputs.length);
    }

    @Override
    public @Nullable Object evaluate(@Nullable Object[] row) {
      for (int i = 0; i < inputs.length; i++) {
        arguments[i] = FlinkValues.toFlink(inputs[i].type(), row[inputs[i].index()]);
      }
      try {
        return FlinkValues.fromFlink(type, (Object) code.invokeExact(arguments));
      } catch (RuntimeException | Error unchecked) {
        throw unchecked;
      } catch (Throwable checked) {
        throw new IllegalArgumentException(checked.toString(), checked);
      }
    }
  }
}
