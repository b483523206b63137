package dev.footfall.sql;

import dev.footfall.FootfallException;
import dev.footfall.schema.Expression;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluator;
import org.apache.flink.util.SerializedValue;
import org.jspecify.annotations.Nullable;

/**
 * An expression whose code Flink generated.
 *
 * @param sql the start of the expression as the user wrote it, for messages
 * @param inputs the values that the code takes, in order
 * @param code kept serialized, because Flink's evaluator can be opened only once, and because the
 *     user's functions in it need the user's class loader
 */
record GeneratedExpression(
    ValueType type,
    String canonical,
    String sql,
    List<Expression> inputs,
    SerializedValue<ExpressionEvaluator> code)
    implements Expression {

  @Override
  public IntStream cells() {
    return inputs.stream().flatMapToInt(Expression::cells).distinct();
  }

  @Override
  public Evaluator open(ClassLoader userCode) {
    try {
      FunctionContext context = new FunctionContext(null, userCode, new Configuration());
      return new Opened(this, userCode, code.deserializeValue(userCode).open(context));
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
    private final String sql;
    private final ValueType[] inputTypes;
    private final Evaluator[] inputs;
    private final @Nullable Object[] arguments;
    private final MethodHandle code;

    Opened(GeneratedExpression expression, ClassLoader userCode, MethodHandle code) {
      this.type = expression.type();
      this.sql = expression.sql();
      this.inputTypes =
          expression.inputs().stream().map(Expression::type).toArray(ValueType[]::new);
      this.inputs =
          expression.inputs().stream().map(input -> input.open(userCode)).toArray(Evaluator[]::new);
      this.arguments = new Object[inputs.length];
      this.code = code.asType(code.type().generic()).asSpreader(Object[].class, inputs.length);
    }

    @Override
    public @Nullable Object evaluate(@Nullable Object[] row) {
      for (int i = 0; i < inputs.length; i++) {
        arguments[i] = FlinkValues.toFlink(inputTypes[i], inputs[i].evaluate(row));
      }
      try {
        return FlinkValues.fromFlink(type, (Object) code.invokeExact(arguments));
      } catch (NullPointerException | ClassCastException | AssertionError internal) {
        // Their messages describe the generated Java, and an AssertionError would fail the job.
        throw new IllegalArgumentException(sql + " cannot be computed for these values", internal);
      } catch (RuntimeException | Error unchecked) {
        throw unchecked;
      } catch (Throwable checked) {
        throw new IllegalArgumentException(checked.toString(), checked);
      }
    }
  }
}
