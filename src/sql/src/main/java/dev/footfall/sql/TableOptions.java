package dev.footfall.sql;

import dev.footfall.FootfallException;
import dev.footfall.event.text.EventOptions;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Format;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlNode;
import org.apache.flink.sql.parser.ddl.SqlCreateTable;
import org.apache.flink.sql.parser.ddl.SqlTableOption;

/** Parses and checks the options in the event table's {@code WITH} clause. */
final class TableOptions {
  private static final String FIELDS = "fields.";
  private static final Set<String> REQUIRED = Set.of("connector", "topic", "format");

  private static final Pattern TOPIC = Pattern.compile("(?!\\.{1,2}$)[A-Za-z0-9._-]{1,249}");

  private final int line;
  private final Map<String, SqlTableOption> options = new LinkedHashMap<>();

  TableOptions(int line, SqlCreateTable table) {
    this.line = line;
    for (SqlNode node : table.getPropertyList().getList()) {
      SqlTableOption option = (SqlTableOption) node;
      if (options.put(option.getKeyString(), option) != null) {
        throw error(option, "is given twice");
      }
    }
    SqlTableOption connector = required("connector", "footfall");
    if (!connector.getValueString().equals("footfall")) {
      throw error(connector, "must be 'footfall'; Kafka's address goes in the --config file");
    }
    options.values().forEach(TableOptions::requireKnown);
  }

  String topic() {
    SqlTableOption topic = required("topic", "user_behavior");
    if (!TOPIC.matcher(topic.getValueString()).matches()) {
      throw error(topic, "must be one Kafka topic: up to 249 letters, digits, '.', '_' and '-'");
    }
    return topic.getValueString();
  }

  Format format() {
    SqlTableOption format = required("format", "json");
    return switch (format.getValueString().toLowerCase(Locale.ROOT)) {
      case "json" -> Format.JSON;
      case "csv" -> Format.CSV;
      default -> throw error(format, "must be 'json' or 'csv'");
    };
  }

  String sourceOf(String column) {
    return Optional.ofNullable(options.get(FIELDS + column))
        .map(SqlTableOption::getValueString)
        .orElse(column);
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
          if (EventOptions.KEYS.contains(key)) {
            decoding.put(key, option.getValueString());
          }
        });
    return decoding;
  }

  /** Tries the decoding options one by one, so that a wrong one is reported at its own line. */
  void checkDecoding(EventTable table) {
    for (SqlTableOption option : options.values()) {
      if (table.options().containsKey(option.getKeyString())) {
        Map<String, String> alone = Map.of(option.getKeyString(), option.getValueString());
        try {
          EventOptions.check(
              new EventTable(
                  table.name(),
                  table.topic(),
                  table.format(),
                  table.zone(),
                  table.fields(),
                  table.computed(),
                  alone));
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

  private static void requireKnown(SqlTableOption option) {
    String key = option.getKeyString();
    Set<String> known = new TreeSet<>(EventOptions.KEYS);
    known.addAll(REQUIRED);
    if (!known.contains(key) && !key.startsWith(FIELDS)) {
      throw error(
          option,
          "is not an option; there are " + String.join(", ", known) + " and fields.<column>");
    }
  }

  private static CompileException error(SqlTableOption option, String complaint) {
    return new CompileException(option.getKey(), "'" + option.getKeyString() + "' " + complaint);
  }
}
