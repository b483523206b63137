package dev.footfall.event.text;

import dev.footfall.FootfallException;
import dev.footfall.config.SecretReferences;
import dev.footfall.schema.EventTable;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The table options of the binary formats and change logs, under the names that Flink's formats
 * give them. Flink has no {@link #AVRO_SCHEMA}, {@link #DECIMAL_MODE}, {@link #DESCRIPTOR_FILE},
 * {@link #MESSAGE_NAME} or {@link #MESSAGE_INDEXES}.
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
  public static final String MESSAGE_INDEXES = "protobuf.message-indexes";
  public static final String READ_DEFAULTS = "protobuf.read-default-values";
  public static final String NULL_STRING = "protobuf.write-null-string-literal";

  public static final String DECIMAL_MODE = "debezium-json.decimal.handling.mode";
  public static final String CANAL_DATABASES = "canal-json.database.include";
  public static final String CANAL_TABLES = "canal-json.table.include";

  /** A table keeps this option only if it is Avro. Its columns' sources tell the other formats. */
  public static final String KEY_FORMAT = "key.format";

  private static final String OF_KEY = "key.";
  private static final String REGISTRY = "avro-confluent.";
  private static final String BASIC_SOURCE = "avro-confluent.basic-auth.credentials-source";
  private static final String BEARER_SOURCE = "avro-confluent.bearer-auth.credentials-source";
  private static final String LEGACY_TIMESTAMPS = "avro.timestamp_mapping.legacy";
  private static final String IGNORE_ERRORS = "protobuf.ignore-parse-errors";
  private static final String SCHEMA_INCLUDE = "debezium-json.schema-include";

  /** The options of the built-in formats other than CSV. Each starts with its format's name. */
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
          MESSAGE_INDEXES,
          READ_DEFAULTS,
          NULL_STRING,
          IGNORE_ERRORS,
          DECIMAL_MODE,
          SCHEMA_INCLUDE,
          "debezium-json.ignore-parse-errors",
          "debezium-json.timestamp-format.standard",
          CANAL_DATABASES,
          CANAL_TABLES,
          "canal-json.ignore-parse-errors",
          "canal-json.timestamp-format.standard");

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
          FLAG,
          SCHEMA_INCLUDE,
          FLAG,
          DECIMAL_MODE,
          List.of("string", "double"));

  private static final int LAST_PORT = 65_535;
  private static final Pattern INDEXES = Pattern.compile("any|\\d++(?:(?:\\.| *+[,;] *+)\\d++)*+");
  private static final Pattern ADDRESS = Pattern.compile("(?i).*[.-]urls?");

  private FormatOptions() {}

  /** Returns an option's name without the other spellings that Flink's formats have for it. */
  public static String usualName(String key) {
    return key.replaceFirst("^debezium-avro-confluent\\.", REGISTRY)
        .replace(REGISTRY + "schema-registry.", REGISTRY);
  }

  /** Whether one of the {@link #KEYS} belongs to the format. */
  public static boolean isOf(EventTable.Format format, String key) {
    return key.startsWith(format.registered() ? REGISTRY : format.identifier() + ".");
  }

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

  /** Whether an option makes the key Avro, or says how to reach the key's registry. */
  public static boolean isOfAvroKey(String key, String value) {
    return key.equals(KEY_FORMAT)
        ? value.equalsIgnoreCase(EventTable.Format.AVRO_CONFLUENT.identifier())
        : key.startsWith(OF_KEY + REGISTRY) && KEYS.contains(ownName(key));
  }

  public static boolean hasAvroKey(EventTable table) {
    return table.options().containsKey(KEY_FORMAT);
  }

  /**
   * Returns the options of an Avro key, under the names that a value's have. A key with no address
   * of its own shares the value's registry and login.
   */
  public static Map<String, String> ofKey(EventTable table) {
    Map<String, String> options = new HashMap<>(table.options());
    options
        .keySet()
        .removeIf(key -> !key.startsWith(REGISTRY) || table.options().containsKey(OF_KEY + URL));
    options.remove(REGISTERED_SCHEMA);
    options.put(SUBJECT, table.topic() + "-key");
    table
        .options()
        .forEach(
            (key, value) -> {
              if (key.startsWith(OF_KEY + REGISTRY)) {
                options.put(ownName(key), value);
              }
            });
    return options;
  }

  /** Whether a text is the address of one registry. */
  public static boolean isAddress(String text) {
    try {
      // A URI has no host if the name has an underscore, as a container's may.
      URL url = new URI(text).toURL();
      return text.matches("(?i)https?://[^@?#]+")
          && !url.getHost().isEmpty()
          && url.getPort() != 0
          && url.getPort() <= LAST_PORT;
    } catch (URISyntaxException | MalformedURLException | IllegalArgumentException e) {
      return false;
    }
  }

  /** Returns an option's value with its secret references resolved, or null if it is not set. */
  public static @Nullable String resolved(Map<String, String> options, String key) {
    String value = options.get(key);
    return value == null ? null : SecretReferences.resolve(key, value);
  }

  /** Throws if one option has an unusable value. The message never shows a secret. */
  static void checkValue(EventTable table, String key, String value) {
    String name = key.startsWith(OF_KEY + REGISTRY) ? ownName(key) : key;
    List<String> choices = CHOICES.get(name);
    String format = key.substring(0, Math.max(0, key.indexOf('.')));
    if (KEYS.contains(key) && !isOf(table.format(), key)) {
      throw invalid(table, key, "it needs 'format' = '" + format + "'");
    } else if (choices != null && choices.stream().noneMatch(value::equalsIgnoreCase)) {
      throw invalid(table, key, "use '" + String.join("' or '", choices) + "'");
    } else if (SecretOptions.isWrittenOut(ownName(key), value)
        || (!KEYS.contains(name)
            && !EventOptions.KEYS.contains(key)
            && !ADDRESS.matcher(key).matches()
            && SecretOptions.holdsWrittenOut(value))) {
      throw invalid(
          table,
          key,
          "definitions are stored in HBase and in savepoints, so write the secret as ${env:NAME} or ${file:PATH}");
    } else if (ADDRESS.matcher(key).matches()
        && (value.contains("@") || SecretOptions.holdsWrittenOut(value))) {
      throw invalid(
          table,
          key,
          "take the user and password out of the address, and give them an option of their own");
    } else if (name.equals(URL) && !SecretReferences.isReference(value) && !isAddresses(value)) {
      throw invalid(
          table,
          key,
          "give an address such as 'https://registry:8081', whose port is at most 65535, or several with commas between them");
    } else if (key.equals(MESSAGE_INDEXES) && !INDEXES.matcher(value).matches()) {
      throw invalid(
          table, key, "give indexes such as '1' or '0.2', with commas between several, or 'any'");
    } else if (key.equals(DESCRIPTOR_FILE) && !value.startsWith("/")) {
      throw invalid(
          table, key, "give an absolute path, at which the TaskManagers have the file too");
    } else if (key.equals(CANAL_DATABASES) || key.equals(CANAL_TABLES)) {
      try {
        var unused = Pattern.compile(value);
      } catch (PatternSyntaxException e) {
        throw invalid(table, key, "it is not a regular expression: " + e.getDescription());
      }
    }
  }

  /** Throws if the format lacks an option that it needs, or has two that exclude each other. */
  static void checkTogether(EventTable table) {
    Set<String> given = table.options().keySet();
    if (table.format().changeLog() && !table.keyed()) {
      throw lacks(
          table,
          "PRIMARY KEY (...) NOT ENFORCED after its columns, because '%s' is a log of changes to rows. To count each change as an event instead, use a plain format, and map columns with 'fields.<column>'"
              .formatted(table.formatName()));
    } else if (table.format().registered() && !given.contains(URL)) {
      throw lacks(table, "'" + table.formatName() + ".url', the address of the schema registry");
    } else if (hasAvroKey(table) && !ofKey(table).containsKey(URL)) {
      throw lacks(table, "'" + OF_KEY + URL + "', the address of the key's schema registry");
    } else if (!hasAvroKey(table)
        && given.stream().anyMatch(it -> it.startsWith(OF_KEY + REGISTRY))) {
      throw lacks(table, "'" + KEY_FORMAT + "' = 'avro-confluent' for its options of that format");
    } else if (table.format() == EventTable.Format.PROTOBUF
        && (given.contains(MESSAGE_CLASS) == given.contains(DESCRIPTOR_FILE)
            || given.contains(DESCRIPTOR_FILE) != given.contains(MESSAGE_NAME))) {
      throw lacks(
          table,
          "either '%s' alone, or '%s' and '%s'"
              .formatted(MESSAGE_CLASS, DESCRIPTOR_FILE, MESSAGE_NAME));
    }
    checkLogin(table, given, "");
    checkLogin(table, ofKey(table).keySet(), OF_KEY);
  }

  private static void checkLogin(EventTable table, Set<String> given, String prefix) {
    if (given.contains(USER_INFO) && given.contains(TOKEN)) {
      throw invalid(table, prefix + TOKEN, "remove it, or remove '" + prefix + USER_INFO + "'");
    } else if (given.contains(BASIC_SOURCE) && !given.contains(USER_INFO)) {
      throw lacks(table, "'" + prefix + USER_INFO + "'");
    } else if (given.contains(BEARER_SOURCE) && !given.contains(TOKEN)) {
      throw lacks(table, "'" + prefix + TOKEN + "'");
    }
  }

  private static boolean isConnection(String key) {
    return key.startsWith(REGISTRY)
        || key.startsWith(OF_KEY + REGISTRY)
        || key.equals(NULL_STRING)
        || SecretOptions.isSecret(ownName(key))
        || ADDRESS.matcher(key).matches();
  }

  /** Leaves out the format's own name, which may have any word in it. */
  private static String ownName(String key) {
    return key.substring(key.indexOf('.') + 1);
  }

  private static boolean isAddresses(String list) {
    return Stream.of(list.split(",", -1))
        .allMatch(
            url -> isAddress(url.strip()) || url.strip().matches("(?i)https?://\\S*\\$\\{\\S+"));
  }

  private static FootfallException invalid(EventTable table, String key, String advice) {
    return new FootfallException(
        "Table %s cannot have this '%s': %s.".formatted(table.name(), key, advice));
  }

  private static FootfallException lacks(EventTable table, String what) {
    return new FootfallException("Table %s needs %s.".formatted(table.name(), what));
  }
}
