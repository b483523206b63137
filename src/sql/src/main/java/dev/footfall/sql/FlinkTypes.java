package dev.footfall.sql;

import dev.footfall.FootfallException;
import dev.footfall.value.ValueType;
import dev.footfall.value.ValueType.Kind;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** Converts between Flink's types and Footfall's, which have no NOT NULL and no string lengths. */
public final class FlinkTypes {
  private FlinkTypes() {}

  /**
   * Converts a Flink type. Throws IllegalArgumentException, with a message for users, if Footfall
   * does not support it.
   */
  public static ValueType fromFlink(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> ValueType.BOOLEAN;
      case TINYINT -> ValueType.of(Kind.TINYINT);
      case SMALLINT -> ValueType.of(Kind.SMALLINT);
      case INTEGER -> ValueType.INT;
      case BIGINT -> ValueType.BIGINT;
      case FLOAT -> ValueType.of(Kind.FLOAT);
      case DOUBLE -> ValueType.DOUBLE;
      case DECIMAL ->
          ValueType.decimal(LogicalTypeChecks.getPrecision(type), LogicalTypeChecks.getScale(type));
      case CHAR, VARCHAR -> ValueType.STRING;
      case DATE -> ValueType.of(Kind.DATE);
      case TIME_WITHOUT_TIME_ZONE -> time(Kind.TIME, type);
      case TIMESTAMP_WITHOUT_TIME_ZONE -> time(Kind.TIMESTAMP, type);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> time(Kind.TIMESTAMP_LTZ, type);
      case ARRAY -> ValueType.array(children(type).get(0));
      case MAP -> ValueType.map(children(type).get(0), children(type).get(1));
      case ROW -> ValueType.row(LogicalTypeChecks.getFieldNames(type), children(type));
      case NULL ->
          throw new IllegalArgumentException("this NULL needs a type, as in CAST(NULL AS DOUBLE)");
      default ->
          throw new IllegalArgumentException(
              "the type "
                  + type.copy(true).asSummaryString()
                  + " cannot be kept; use a number, STRING, BOOLEAN, a date or time,"
                  + " or an ARRAY, MAP or ROW of those");
    };
  }

  /** The nullable Flink type, with Flink's default class for its values. */
  public static DataType toFlink(ValueType type) {
    return switch (type.kind()) {
      case BOOLEAN -> DataTypes.BOOLEAN();
      case TINYINT -> DataTypes.TINYINT();
      case SMALLINT -> DataTypes.SMALLINT();
      case INT -> DataTypes.INT();
      case BIGINT -> DataTypes.BIGINT();
      case FLOAT -> DataTypes.FLOAT();
      case DOUBLE -> DataTypes.DOUBLE();
      case DECIMAL -> DataTypes.DECIMAL(type.precision(), type.scale());
      case STRING -> DataTypes.STRING();
      case DATE -> DataTypes.DATE();
      case TIME -> DataTypes.TIME(type.precision());
      case TIMESTAMP -> DataTypes.TIMESTAMP(type.precision());
      case TIMESTAMP_LTZ -> DataTypes.TIMESTAMP_LTZ(type.precision());
      case ARRAY -> DataTypes.ARRAY(toFlink(type.child(0)));
      case MAP -> DataTypes.MAP(toFlink(type.child(0)), toFlink(type.child(1)));
      case ROW ->
          DataTypes.ROW(
              IntStream.range(0, type.names().size())
                  .mapToObj(i -> DataTypes.FIELD(type.names().get(i), toFlink(type.child(i))))
                  .toList());
    };
  }

  private static ValueType time(Kind kind, LogicalType type) {
    return ValueType.of(kind, LogicalTypeChecks.getPrecision(type), 0);
  }

  private static List<ValueType> children(LogicalType type) {
    return type.getChildren().stream().map(FlinkTypes::fromFlink).toList();
  }

  /** Parses a scalar type that a user has written, such as {@code DECIMAL(12, 2)}. */
  public static ValueType parseScalar(String text) {
    String complaint =
        "'"
            + text
            + "' is not a type such as STRING, INT, BIGINT, DOUBLE, DECIMAL(12, 2), BOOLEAN, DATE or TIMESTAMP_LTZ(3).";
    try {
      return Optional.of(
              fromFlink(LogicalTypeParser.parse(text, FlinkTypes.class.getClassLoader())))
          .filter(ValueType::scalar)
          .orElseThrow(() -> new FootfallException(complaint));
    } catch (IllegalArgumentException | ValidationException e) {
      throw new FootfallException(complaint, e);
    }
  }
}
