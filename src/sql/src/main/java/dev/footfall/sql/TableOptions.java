package dev.footfall.sql;

import dev.footfall.FootfallException;
import dev.footfall.event.text.EventOptions;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Format;
import dev.footfall.schema.Subscription;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.sql.parser.ddl.SqlCreateTable;
import org.apache.flink.sql.parser.ddl.SqlTableOption;

/** Parses and checks the options in the event table's {@code WITH} clause. */
final class TableOptions {
  private static final String FIELDS = "fields.";
  private static final String TOPIC_PATTERN = "topic-pattern";
  private static final Set<String> BASIC = Set.of("connector", "topic", TOPIC_PATTERN, "format");

  private static final Pattern TOPIC = Pattern.compile("(?!\\.{1,2}$)[A-Za-z0-9._-]{1,249}");

  /** Flink's Kafka connector lets this stand before the options of the value's format. */
  private static final String VALUE = "value.";

  private final int line;
  private final Map<String, SqlTableOption> options = new LinkedHashMap<>();

  TableOptions(int line, SqlCreateTable table) {
    this.line = line;
    for (SqlNode node : table.getPropertyList().getList()) {
      SqlTableOption option = (SqlTableOption) node;
      if (options.put(keyOf(option), option) != null) {
        throw error(option, "is given twice");
      }
    }
    SqlTableOption connector = required("connector", "footfall");
    if (!connector.getValueString().equals("footfall")) {
      throw error(
          connector,
          "must be 'footfall', or 'footfall-request' for what a caller sends; Kafka's address goes in the --config file");
    }
    options.forEach(this::requireKnown);
  }

  /** Returns the text of the table's {@link Subscription}. */
  String topic() {
    SqlTableOption pattern = options.get(TOPIC_PATTERN);
    if (pattern != null) {
      return subscription(pattern).text();
    }
    SqlTableOption topic = required("topic", "user_behavior");
    List<String> names =
        Stream.of(topic.getValueString().split(";", -1)).map(String::strip).distinct().toList();
    if (!names.stream().allMatch(TOPIC.asMatchPredicate())) {
      throw error(
          topic,
          "must be one Kafka topic, or several with ';' between them: each up to 249 letters, digits, '.', '_' and '-'");
    }
    return String.join(";", names);
  }

  private Subscription subscription(SqlTableOption pattern) {
    if (options.containsKey("topic")) {
      throw error(pattern, "cannot be combined with 'topic'");
    }
    try {
      return Subscription.ofPattern(Pattern.compile(pattern.getValueString()).pattern());
    } catch (PatternSyntaxException e) {
      throw error(pattern, "is not a regular expression: " + e.getDescription());
    }
  }

  Format format() {
    String name = required("format", "json").getValueString();
    return Stream.of(Format.values())
        .filter(format -> format.identifier().equalsIgnoreCase(name))
        .findFirst()
        .orElse(Format.PLUG_IN);
  }

  /** Whether the order of the columns may say where each is in a record. */
  boolean isPositional() {
    return format() == Format.CSV
        || format() == Format.PLUG_IN
        || (format() == Format.AVRO && !options.containsKey(FormatOptions.AVRO_SCHEMA));
  }

  Optional<String> value(String key) {
    return Optional.ofNullable(options.get(key)).map(SqlTableOption::getValueString);
  }

  CompileException error(String key, String complaint) {
    return error(required(key, ""), complaint);
  }

  CompileException atFormat(String message) {
    return new CompileException(required("format", "json").getKey(), message);
  }

  String sourceOf(String column) {
    return value(FIELDS + column).orElse(column);
  }

  void checkMappings(List<String> physical) {
    options.forEach(
        (key, option) -> {
          if (key.startsWith(FIELDS) && !physical.contains(key.substring(FIELDS.length()))) {
            throw error(
                option, "names no physical column; there are " + String.join(", ", physical));
          } else if (key.startsWith(FIELDS) && option.getValueString().isBlank()) {
            throw error(option, "is empty; give the name of the source field");
          }
        });
  }

  /** Returns the options that control how records are parsed. */
  Map<String, String> decoding() {
    Map<String, String> decoding = new LinkedHashMap<>();
    options.forEach(
        (key, option) -> {
          if (EventOptions.KEYS.contains(key)
              || FormatOptions.KEYS.contains(key)
              || FormatOptions.isOfAvroKey(key, option.getValueString())
              || isOfPlugIn(key)) {
            decoding.put(key, option.getValueString());
          }
        });
    return decoding;
  }

  /** Tries the decoding options one by one, so that a wrong one is reported at its own line. */
  void checkDecoding(EventTable table) {
    for (SqlTableOption option : options.values()) {
      if (table.options().containsKey(keyOf(option))) {
        Map<String, String> alone = Map.of(keyOf(option), option.getValueString());
        try {
          EventOptions.checkValues(table.with(table.format(), table.fields(), alone));
        } catch (FootfallException unusable) {
          throw new CompileException(option.getKey(), String.valueOf(unusable.getMessage()));
        }
      }
    }
    try {
      EventOptions.check(table);
    } catch (FootfallException conflict) {
      throw new CompileException(line, String.valueOf(conflict.getMessage()));
    }
  }

  private SqlTableOption required(String key, String example) {
    SqlTableOption option = options.get(key);
    if (option == null) {
      throw new CompileException(
          line,
          "the event table lacks an option; add '%s' = '%s' to its WITH".formatted(key, example));
    }
    return option;
  }

  private boolean isOfPlugIn(String key) {
    return format() == Format.PLUG_IN
        && (key.equals(EventTable.FORMAT)
            || key.startsWith(value(EventTable.FORMAT).orElse("") + "."));
  }

  /** Returns an option's name without the other spellings that Flink accepts. */
  private static String keyOf(SqlTableOption option) {
    return FormatOptions.usualName(StringUtils.removeStart(option.getKeyString(), VALUE));
  }

  private void requireKnown(String key, SqlTableOption option) {
    Set<String> known = new TreeSet<>(EventOptions.KEYS);
    known.addAll(BASIC);
    known.addAll(ColumnSources.KEYS);
    FormatOptions.KEYS.stream().filter(it -> FormatOptions.isOf(format(), it)).forEach(known::add);
    if (!known.contains(key)
        && !key.startsWith(FIELDS)
        && !FormatOptions.KEYS.contains(key)
        && !FormatOptions.isOfAvroKey(key, option.getValueString())
        && !isOfPlugIn(key)) {
      throw error(
          option,
          "is not an option; there are " + String.join(", ", known) + " and fields.<column>");
    }
  }

  private static CompileException error(SqlTableOption option, String complaint) {
    return new CompileException(option.getKey(), "'" + option.getKeyString() + "' " + complaint);
  }
}
