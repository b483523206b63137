package dev.footfall.feast;

import dev.footfall.value.ValueType;
import java.util.List;

/** Chooses the Feast type that carries each SQL type. */
final class FeastTypes {
  private FeastTypes() {}

  /** Returns a feature's type, as an expression over the names in {@code feast.types}. */
  static String of(ValueType type) {
    return switch (type.kind()) {
      case BOOLEAN -> "Bool";
      case TINYINT, SMALLINT, INT -> "Int32";
      case BIGINT -> "Int64";
      case FLOAT -> "Float32";
      case DOUBLE, DECIMAL -> "Float64";
      case STRING, TIME -> "String";
      case DATE, TIMESTAMP, TIMESTAMP_LTZ -> "UnixTimestamp";
      case MAP, ROW -> "Map";
      case ARRAY -> isJsonText(type) ? "String" : "Array(" + of(type.child(0)) + ")";
    };
  }

  /** Feast has no list of lists, so one is carried as its JSON. */
  static boolean isJsonText(ValueType type) {
    return type.kind() == ValueType.Kind.ARRAY && type.child(0).kind() == ValueType.Kind.ARRAY;
  }

  /**
   * Returns the type of the entity for the key columns that share a name. Feast has one type for
   * each name, so columns of different types are given as text. So are decimals and times, because
   * Feast would round them to another key.
   */
  static ValueType ofKey(List<ValueType> columns) {
    ValueType first = columns.get(0);
    if (columns.stream().allMatch(ValueType::integral)) {
      return columns.contains(ValueType.BIGINT) ? ValueType.BIGINT : ValueType.INT;
    }
    boolean exact = first.floating() || first.equals(ValueType.BOOLEAN);
    return exact && columns.stream().allMatch(first::equals) ? first : ValueType.STRING;
  }
}
