package dev.footfall.schema;

import java.util.List;
import java.util.Optional;

/**
 * Names the parts of a Kafka record, other than its value, that a column can read. Such a column's
 * {@link EventTable.Field#source source} is one of these names, which are a stored format.
 */
public final class Metadata {
  private static final String PREFIX = "$kafka.";

  /** The key, as text. */
  public static final String KEY = PREFIX + "key";

  /** The key, as the big-endian bytes of a number. */
  public static final String BINARY_KEY = PREFIX + "binary-key";

  /** What comes before the path of a field in a key that is a JSON object. */
  public static final String KEY_FIELD = KEY + ".";

  public static final String HEADERS = PREFIX + "headers";

  /** What comes before the name of one header. */
  public static final String HEADER = HEADERS + ".";

  public static final String TIMESTAMP = PREFIX + "timestamp";
  public static final String TOPIC = PREFIX + "topic";
  public static final String PARTITION = PREFIX + "partition";
  public static final String OFFSET = PREFIX + "offset";

  private Metadata() {}

  /** Returns the source that {@code METADATA FROM 'name'} stands for, if there is one. */
  public static Optional<String> named(String name) {
    String source = PREFIX + name.replaceFirst("^header\\.", "headers.");
    boolean known =
        List.of(KEY, HEADERS, TIMESTAMP, TOPIC, PARTITION, OFFSET).contains(source)
            || (source.startsWith(HEADER) && !source.equals(HEADER));
    return known ? Optional.of(source) : Optional.empty();
  }

  public static boolean isSource(String source) {
    return source.startsWith(PREFIX);
  }

  public static boolean isKey(String source) {
    return source.equals(KEY) || source.equals(BINARY_KEY) || source.startsWith(KEY_FIELD);
  }

  /** Whether the source says where a record is, which Kafka decides and no producer can. */
  public static boolean isPosition(String source) {
    return source.equals(TOPIC) || source.equals(PARTITION) || source.equals(OFFSET);
  }
}
