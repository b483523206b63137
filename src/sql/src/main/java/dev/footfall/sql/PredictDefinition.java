package dev.footfall.sql;

import dev.footfall.schema.ModelFile;
import dev.footfall.scoring.Scorer;
import dev.footfall.value.ValueType;
import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.FunctionKind;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;

/**
 * Declares {@code PREDICT} to Flink. When Flink generates the code for a call, this class reads the
 * model, checks that it can score the arguments, and creates a {@link Predict}.
 */
record PredictDefinition(ModelSource models, boolean inView) implements SpecializedFunction {
  static final String NAME = "PREDICT";
  static final String USAGE =
      "write PREDICT('model.onnx', a, b, ...), with the file's name in quotes";

  @Override
  public UserDefinedFunction specialize(SpecializedContext context) {
    CallContext call = context.getCallContext();
    String path =
        call.getArgumentValue(0, String.class).orElseThrow(() -> new ValidationException(USAGE));
    try {
      ModelFile model = models.read(path);
      List<ValueType> arguments =
          call.getArgumentDataTypes().stream()
              .skip(1)
              .map(type -> FlinkTypes.fromFlink(type.getLogicalType()))
              .toList();
      Scorer unused = new Scorer(model, arguments);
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
    return TypeInference.newBuilder()
        .outputTypeStrategy(TypeStrategies.explicit(DataTypes.DOUBLE()))
        .build();
  }
}
