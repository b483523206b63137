package dev.footfall.sql;

import dev.footfall.schema.ModelFile;
import dev.footfall.value.ValueType;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.FunctionKind;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.TypeInference;

/**
 * Declares {@code PREDICT} to Flink. When Flink types a call or generates its code, this class
 * reads the model, checks that it can score the arguments, and creates a {@link Predict}.
 */
record PredictDefinition(ModelSource models, boolean inView) implements SpecializedFunction {
  static final String NAME = "PREDICT";
  static final String USAGE =
      "write PREDICT('model.onnx', a, b, ...), with the file's name in quotes";

  @Override
  public UserDefinedFunction specialize(SpecializedContext context) {
    return function(context.getCallContext());
  }

  private Predict function(CallContext call) {
    String path =
        call.getArgumentValue(0, String.class).orElseThrow(() -> new ValidationException(USAGE));
    try {
      ModelFile model = models.read(path);
      List<ValueType> arguments =
          call.getArgumentDataTypes().stream()
              .skip(1)
              .map(type -> FlinkTypes.fromFlink(type.getLogicalType()))
              .toList();
      return new Predict(model, arguments, inView);
    } catch (IllegalArgumentException unusable) {
      throw new ValidationException(complaint(path, unusable));
    }
  }

  static String complaint(String path, IllegalArgumentException cause) {
    return "the model " + SqlText.literal(path) + " cannot be used: " + cause.getMessage();
  }

  @Override
  public FunctionKind getKind() {
    return FunctionKind.SCALAR;
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder().outputTypeStrategy(call -> Optional.of(typeOf(call))).build();
  }

  /**
   * A call whose model cannot be read passes as a DOUBLE until its code is needed. In the SQL
   * client, a view may name a model that only the meta table has.
   */
  private DataType typeOf(CallContext call) {
    return !call.getArgumentDataTypes().isEmpty()
            && call.isArgumentLiteral(0)
            && call.getArgumentValue(0, String.class).filter(this::canRead).isPresent()
        ? FlinkTypes.toFlink(function(call).type())
        : DataTypes.DOUBLE();
  }

  private boolean canRead(String path) {
    try {
      models.read(path);
      return true;
    } catch (IllegalArgumentException unreadable) {
      return false;
    }
  }
}
