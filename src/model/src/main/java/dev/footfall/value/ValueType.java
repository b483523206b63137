package dev.footfall.value;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A SQL type. A value of any type may be null.
 *
 * @param precision the digits of a DECIMAL, or the fraction digits of a time, and otherwise 0
 * @param children the type of an array's elements, of a map's keys and values, or of a row's fields
 * @param names a row's field names
 */
public record ValueType(
    Kind kind, int precision, int scale, List<ValueType> children, List<String> names)
    implements Serializable {

  /** The kinds of type, each with the class of its values. */
  public enum Kind {
    /** Boolean. */
    BOOLEAN,
    /** Byte. */
    TINYINT,
    /** Short. */
    SMALLINT,
    /** Integer. */
    INT,
    /** Long. */
    BIGINT,
    /** Float. */
    FLOAT,
    /** Double. */
    DOUBLE,
    /** BigDecimal, at the type's scale. */
    DECIMAL,
    /** String. */
    STRING,
    /** LocalDate. */
    DATE,
    /** LocalTime. */
    TIME,
    /** LocalDateTime. */
    TIMESTAMP,
    /** Instant. */
    TIMESTAMP_LTZ,
    /** List. */
    ARRAY,
    /** Map. */
    MAP,
    /** List of the fields. */
    ROW
  }

  public static final ValueType BOOLEAN = of(Kind.BOOLEAN);
  public static final ValueType INT = of(Kind.INT);
  public static final ValueType BIGINT = of(Kind.BIGINT);
  public static final ValueType DOUBLE = of(Kind.DOUBLE);
  public static final ValueType STRING = of(Kind.STRING);
  public static final ValueType INSTANT = of(Kind.TIMESTAMP_LTZ, 3, 0);

  public ValueType {
    children = List.copyOf(children);
    names = List.copyOf(names);
  }

  public static ValueType of(Kind kind) {
    return of(kind, 0, 0);
  }

  public static ValueType of(Kind kind, int precision, int scale) {
    return new ValueType(kind, precision, scale, List.of(), List.of());
  }

  public static ValueType decimal(int precision, int scale) {
    return of(Kind.DECIMAL, precision, scale);
  }

  public static ValueType array(ValueType element) {
    return new ValueType(Kind.ARRAY, 0, 0, List.of(element), List.of());
  }

  public static ValueType map(ValueType key, ValueType value) {
    return new ValueType(Kind.MAP, 0, 0, List.of(key, value), List.of());
  }

  public static ValueType row(List<String> names, List<ValueType> fields) {
    return new ValueType(Kind.ROW, 0, 0, fields, names);
  }

  public ValueType child(int index) {
    return children.get(index);
  }

  public boolean integral() {
    return switch (kind) {
      case TINYINT, SMALLINT, INT, BIGINT -> true;
      default -> false;
    };
  }

  public boolean floating() {
    return kind == Kind.FLOAT || kind == Kind.DOUBLE;
  }

  public boolean numeric() {
    return integral() || floating() || kind == Kind.DECIMAL;
  }

  public boolean scalar() {
    return kind != Kind.ARRAY && kind != Kind.MAP && kind != Kind.ROW;
  }

  /** Returns the type in Flink SQL syntax. Fingerprints hash this text, so it must not change. */
  @Override
  public String toString() {
    return switch (kind) {
      case DECIMAL -> "DECIMAL(" + precision + ", " + scale + ")";
      case TIME, TIMESTAMP, TIMESTAMP_LTZ -> kind + "(" + precision + ")";
      case ARRAY -> "ARRAY<" + child(0) + ">";
      case MAP -> "MAP<" + child(0) + ", " + child(1) + ">";
      case ROW ->
          IntStream.range(0, names.size())
              .mapToObj(i -> "`" + names.get(i).replace("`", "``") + "` " + child(i))
              .collect(Collectors.joining(", ", "ROW<", ">"));
      default -> kind.name();
    };
  }
}
