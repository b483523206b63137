package dev.footfall.event.text;

import dev.footfall.FootfallException;
import dev.footfall.config.SecretReferences;
import dev.footfall.schema.EventTable;
import java.net.URL;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The table options of the binary formats, under the names that Flink's formats give them. Flink
 * has no {@link #AVRO_SCHEMA}, {@link #DESCRIPTOR_FILE} or {@link #MESSAGE_NAME}.
 */
public final class FormatOptions {
  public static final String AVRO_SCHEMA = "avro.schema";
  public static final String AVRO_ENCODING = "avro.encoding";

  public static final String URL = "avro-confluent.url";
  public static final String SUBJECT = "avro-confluent.subject";
  public static final String REGISTERED_SCHEMA = "avro-confluent.schema";
  public static final String USER_INFO = "avro-confluent.basic-auth.user-info";
  public static final String TOKEN = "avro-confluent.bearer-auth.token";
  public static final String KEYSTORE = "avro-confluent.ssl.keystore.location";
  public static final String KEYSTORE_PASSWORD = "avro-confluent.ssl.keystore.password";
  public static final String TRUSTSTORE = "avro-confluent.ssl.truststore.location";
  public static final String TRUSTSTORE_PASSWORD = "avro-confluent.ssl.truststore.password";

  public static final String MESSAGE_CLASS = "protobuf.message-class-name";
  public static final String DESCRIPTOR_FILE = "protobuf.descriptor-file";
  public static final String MESSAGE_NAME = "protobuf.message-name";
  public static final String READ_DEFAULTS = "protobuf.read-default-values";
  public static final String NULL_STRING = "protobuf.write-null-string-literal";

  private static final String BASIC_SOURCE = "avro-confluent.basic-auth.credentials-source";
  private static final String BEARER_SOURCE = "avro-confluent.bearer-auth.credentials-source";
  private static final String LEGACY_TIMESTAMPS = "avro.timestamp_mapping.legacy";
  private static final String IGNORE_ERRORS = "protobuf.ignore-parse-errors";

  /** The options of the built-in binary formats. Each starts with its format's name. */
  public static final List<String> KEYS =
      List.of(
          AVRO_SCHEMA,
          AVRO_ENCODING,
          "avro.codec",
          LEGACY_TIMESTAMPS,
          URL,
          SUBJECT,
          REGISTERED_SCHEMA,
          BASIC_SOURCE,
          USER_INFO,
          BEARER_SOURCE,
          TOKEN,
          KEYSTORE,
          KEYSTORE_PASSWORD,
          TRUSTSTORE,
          TRUSTSTORE_PASSWORD,
          MESSAGE_CLASS,
          DESCRIPTOR_FILE,
          MESSAGE_NAME,
          READ_DEFAULTS,
          NULL_STRING,
          IGNORE_ERRORS);

  private static final List<String> FLAG = List.of("true", "false");
  private static final Map<String, List<String>> CHOICES =
      Map.of(
          AVRO_ENCODING,
          List.of("binary", "json"),
          BASIC_SOURCE,
          List.of("USER_INFO"),
          BEARER_SOURCE,
          List.of("STATIC_TOKEN"),
          LEGACY_TIMESTAMPS,
          FLAG,
          READ_DEFAULTS,
          FLAG,
          IGNORE_ERRORS,
          FLAG);

  private static final Pattern SECRET =
      Pattern.compile("(?i).*(password|secret|token|user[-.]info)");
  private static final Pattern ADDRESS = Pattern.compile("(?i).*[.-]urls?");

  private FormatOptions() {}

  /**
   * Returns the options that decide how records are parsed. They leave out where a schema registry
   * is and how to log in to it, and what only {@code send} uses.
   */
  public static Map<String, String> parsing(EventTable table) {
    Map<String, String> parsing = new HashMap<>(table.options());
    parsing.keySet().removeIf(FormatOptions::isConnection);
    return Map.copyOf(parsing);
  }

  /** Gives a table that has only its {@link #parsing} options the other options of a later one. */
  public static EventTable connected(EventTable stored, EventTable current) {
    Map<String, String> options = new HashMap<>(current.options());
    options.keySet().removeIf(key -> !isConnection(key));
    options.putAll(stored.options());
    return stored.with(stored.format(), stored.fields(), options);
  }

  /** Returns an option's value with its secret references resolved, or null if it is not set. */
  public static @Nullable String resolved(Map<String, String> options, String key) {
    String value = options.get(key);
    return value == null ? null : SecretReferences.resolve(key, value);
  }

  /** Throws if one option has an unusable value. The message never shows a secret. */
  static void checkValue(EventTable table, String key, String value) {
    List<String> choices = CHOICES.get(key);
    String format = key.substring(0, Math.max(0, key.indexOf('.')));
    if (KEYS.contains(key) && !format.equals(table.formatName())) {
      throw invalid(table, key, "it needs 'format' = '" + format + "'");
    } else if (choices != null && choices.stream().noneMatch(value::equalsIgnoreCase)) {
      throw invalid(table, key, "use '" + String.join("' or '", choices) + "'");
    } else if (SECRET.matcher(key).matches() && !isReference(key, value)) {
      throw invalid(
          table,
          key,
          "definitions are stored in HBase and in savepoints, so write the secret as ${env:NAME} or ${file:PATH}");
    } else if (ADDRESS.matcher(key).matches() && value.contains("@")) {
      throw invalid(
          table,
          key,
          "take the user and password out of the address, and give them an option of their own");
    } else if (key.equals(URL) && !SecretReferences.isReference(value) && !isAddresses(value)) {
      throw invalid(
          table,
          key,
          "give an address such as 'https://registry:8081', or several with commas between them");
    } else if (key.equals(DESCRIPTOR_FILE) && !value.startsWith("/")) {
      throw invalid(
          table, key, "give an absolute path, at which the TaskManagers have the file too");
    }
  }

  /** Throws if the format lacks an option that it needs, or has two that exclude each other. */
  static void checkTogether(EventTable table) {
    Set<String> given = table.options().keySet();
    if (table.format() == EventTable.Format.AVRO_CONFLUENT && !given.contains(URL)) {
      throw lacks(table, "'" + URL + "', the address of the schema registry");
    } else if (given.contains(USER_INFO) && given.contains(TOKEN)) {
      throw invalid(table, TOKEN, "remove it, or remove '" + USER_INFO + "'");
    } else if (given.contains(BASIC_SOURCE) && !given.contains(USER_INFO)) {
      throw lacks(table, "'" + USER_INFO + "'");
    } else if (given.contains(BEARER_SOURCE) && !given.contains(TOKEN)) {
      throw lacks(table, "'" + TOKEN + "'");
    } else if (table.format() == EventTable.Format.PROTOBUF
        && (given.contains(MESSAGE_CLASS) == given.contains(DESCRIPTOR_FILE)
            || given.contains(DESCRIPTOR_FILE) != given.contains(MESSAGE_NAME))) {
      throw lacks(
          table,
          "either '%s' alone, or '%s' and '%s'"
              .formatted(MESSAGE_CLASS, DESCRIPTOR_FILE, MESSAGE_NAME));
    }
  }

  private static boolean isConnection(String key) {
    return key.startsWith("avro-confluent.")
        || key.equals(NULL_STRING)
        || SECRET.matcher(key).matches()
        || ADDRESS.matcher(key).matches();
  }

  /** The name before the colon of {@code user:password} may be written out. */
  private static boolean isReference(String key, String value) {
    return SecretReferences.isReference(value)
        || (key.endsWith("info")
            && SecretReferences.isReference(value.replaceFirst("^(\\$\\{[^}]*}|[^:$]*):", "")));
  }

  private static boolean isAddresses(String list) {
    return Stream.of(list.split(",", -1))
        .allMatch(url -> url.strip().matches("(?i)https?://[^/\\s]\\S*"));
  }

  private static FootfallException invalid(EventTable table, String key, String advice) {
    return new FootfallException(
        "Table %s cannot have this '%s': %s.".formatted(table.name(), key, advice));
  }

  private static FootfallException lacks(EventTable table, String what) {
    return new FootfallException("Table %s needs %s.".formatted(table.name(), what));
  }
}
