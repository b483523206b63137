package dev.footfall.format.tree;

import dev.footfall.value.ValueType;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The names that Debezium and Kafka Connect give to types and fields, in JSON and in Avro schemas.
 */
public final class ConnectTypes {
  public static final String DECIMAL = "org.apache.kafka.connect.data.Decimal";
  public static final String VARIABLE_DECIMAL = "io.debezium.data.VariableScaleDecimal";
  public static final String ISO_TIMESTAMP = "io.debezium.time.IsoTimestamp";

  public static final String TIME = "ts_ms";
  public static final String CONNECTOR = "connector";

  /** The fields of Debezium's {@code source} block that Footfall reads, and that are numbers. */
  public static final List<String> SOURCE_NUMBERS =
      List.of(TIME, "lsn", "pos", "row", "event_serial_no");

  /** Those that are text. */
  public static final List<String> SOURCE_TEXTS =
      List.of(CONNECTOR, "file", "commit_lsn", "change_lsn", "scn");

  private static final String DEBEZIUM = "io.debezium.time.";
  private static final String CONNECT = "org.apache.kafka.connect.data.";

  /** A date, a time of day or a wall-clock timestamp that is sent as a number of units. */
  public record Count(ValueType.Kind kind, ChronoUnit unit) {}

  private ConnectTypes() {}

  /** Returns null for any other type. */
  public static @Nullable Count count(String name) {
    return switch (name.replace(CONNECT, DEBEZIUM)) {
      case DEBEZIUM + "Date" -> new Count(ValueType.Kind.DATE, ChronoUnit.DAYS);
      case DEBEZIUM + "Time" -> new Count(ValueType.Kind.TIME, ChronoUnit.MILLIS);
      case DEBEZIUM + "MicroTime" -> new Count(ValueType.Kind.TIME, ChronoUnit.MICROS);
      case DEBEZIUM + "NanoTime" -> new Count(ValueType.Kind.TIME, ChronoUnit.NANOS);
      case DEBEZIUM + "Timestamp" -> new Count(ValueType.Kind.TIMESTAMP, ChronoUnit.MILLIS);
      case DEBEZIUM + "MicroTimestamp" -> new Count(ValueType.Kind.TIMESTAMP, ChronoUnit.MICROS);
      case DEBEZIUM + "NanoTimestamp" -> new Count(ValueType.Kind.TIMESTAMP, ChronoUnit.NANOS);
      default -> null;
    };
  }

  /** An {@link #ISO_TIMESTAMP} ends in Z, although its column has no zone. */
  public static String wallClock(String text) {
    return text.endsWith("Z") ? text.substring(0, text.length() - 1) : text;
  }
}
