package dev.footfall.event.text;

import dev.footfall.event.BadRecord;
import dev.footfall.value.ValueType;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the scalar values of one column. Every method throws {@link BadRecord} for a bad value. */
public final class ScalarParser {
  /** The nanoseconds that the last digit of a time stands for, indexed by the type's precision. */
  private static final int[] NANOS_PER_UNIT = {
    1_000_000_000, 100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1000, 100, 10, 1
  };

  private static final Pattern COUNT = Pattern.compile("-?\\d++");

  private final NumberSyntax numbers;
  private final TimeFormat instants;
  private final ZoneId zone;
  private final boolean debezium;

  public ScalarParser(NumberSyntax numbers, TimeFormat instants, ZoneId zone) {
    this(numbers, instants, zone, false);
  }

  /** Creates a parser that may also read the spellings of {@link DebeziumTimes}. */
  public ScalarParser(NumberSyntax numbers, TimeFormat instants, ZoneId zone, boolean debezium) {
    this.debezium = debezium;
    this.numbers = numbers;
    this.instants = instants;
    this.zone = zone;
  }

  /**
   * Reads a CSV cell or a JSON string. For every type except STRING, the value is NULL if the text
   * is blank, or is one of pandas' marks for a missing value.
   */
  public @Nullable Object fromText(String written, ValueType type) {
    if (type.kind() == ValueType.Kind.STRING) {
      return written;
    }
    String text = written.strip();
    if (text.isEmpty() || isMissingMark(text)) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> parseBoolean(text);
      case TIMESTAMP_LTZ -> truncate(instants.read(text), type);
      case TIMESTAMP -> truncate(instants.local(text, zone), type);
      case DATE -> instants.local(bare(text), zone).toLocalDate();
      case TIME -> timeOfDay(bare(text), type);
      case ARRAY, MAP, ROW -> throw BadRecord.wrongType(text, "is not " + type);
      default -> Numbers.read(numbers.plain(text), type);
    };
  }

  /** Reads a JSON number, to which the decimal separator option does not apply. */
  public @Nullable Object fromNumber(String digits, ValueType type) {
    if (digits.equals("NaN")) {
      return null;
    } else if (type.kind() == ValueType.Kind.STRING) {
      return Numbers.asText(digits);
    } else if (debezium && isTime(type) && COUNT.matcher(digits).matches()) {
      return fromCount((Long) Numbers.read(digits, ValueType.BIGINT), type);
    }
    return type.numeric() ? Numbers.read(digits, type) : fromText(digits, type);
  }

  /** Reads a JSON integer for an integral type or an instant, without going through text. */
  public Object fromLong(long number, ValueType type) {
    return type.integral() ? Numbers.integer(number, type) : truncate(instants.read(number), type);
  }

  private Object fromCount(long count, ValueType type) {
    if (type.kind() == ValueType.Kind.TIME) {
      LocalTime time = DebeziumTimes.timeOfDay(count);
      return time.minusNanos(excess(time.getNano(), type));
    }
    Temporal time = DebeziumTimes.timestamp(count, type);
    LocalDateTime local =
        time instanceof Instant at ? LocalDateTime.ofInstant(at, zone) : (LocalDateTime) time;
    return switch (type.kind()) {
      case DATE -> local.toLocalDate();
      case TIMESTAMP -> truncate(local, type);
      default ->
          truncate(
              time instanceof Instant at ? at : local.atZone(instants.zone()).toInstant(), type);
    };
  }

  private String bare(String text) {
    return debezium ? DebeziumTimes.withoutZone(text) : text;
  }

  private static boolean isTime(ValueType type) {
    return switch (type.kind()) {
      case DATE, TIME, TIMESTAMP, TIMESTAMP_LTZ -> true;
      default -> false;
    };
  }

  private static boolean isMissingMark(String text) {
    return text.equalsIgnoreCase("NaN") || text.equals("NaT");
  }

  private static Boolean parseBoolean(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "y", "1", "1.0" -> true;
      case "false", "f", "no", "n", "0", "0.0" -> false;
      default -> throw BadRecord.wrongType(text, "is neither true nor false");
    };
  }

  private static LocalTime timeOfDay(String text, ValueType type) {
    try {
      LocalTime time = LocalTime.parse(text.indexOf(':') == 1 ? "0" + text : text);
      return time.minusNanos(excess(time.getNano(), type));
    } catch (DateTimeException e) {
      throw BadRecord.wrongType(text, "is not a time of day such as 17:30:00");
    }
  }

  private static Instant truncate(Instant time, ValueType type) {
    return time.minusNanos(excess(time.getNano(), type));
  }

  private static LocalDateTime truncate(LocalDateTime time, ValueType type) {
    return time.minusNanos(excess(time.getNano(), type));
  }

  private static int excess(int nanos, ValueType type) {
    return nanos % NANOS_PER_UNIT[type.precision()];
  }
}
