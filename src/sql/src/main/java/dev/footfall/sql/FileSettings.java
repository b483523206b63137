package dev.footfall.sql;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.sql.parser.ddl.SqlSet;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.ValidationException;

/**
 * The values of a file's {@code SET} statements. Each applies to the whole file, wherever the
 * statement is.
 */
record FileSettings(ZoneId zone, String pipeline) {
  private static final String ZONE = "table.local-time-zone";
  static final String PIPELINE = "pipeline.name";
  private static final Pattern PIPELINE_NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,99}");

  static FileSettings of(List<Statement> statements) {
    FileSettings settings = new FileSettings(ZoneId.of("UTC"), "main");
    Set<String> seen = new HashSet<>();
    for (Statement statement : statements) {
      if (statement.tree() instanceof SqlSet set) {
        String key = String.valueOf(set.getKeyString());
        settings = settings.with(statement.line(), key, String.valueOf(set.getValueString()));
        if (!seen.add(key)) {
          throw new CompileException(
              statement.line(), "'" + key + "' is set twice; a file has one value");
        }
      }
    }
    return settings;
  }

  private FileSettings with(int line, String key, String value) {
    return switch (key) {
      case ZONE -> new FileSettings(zone(line, value), pipeline);
      case PIPELINE -> new FileSettings(zone, pipeline(line, value));
      default ->
          throw new CompileException(
              line,
              ("a definitions file can SET only '%s' and '%s'. Settings of Flink, Kafka and HBase"
                      + " go in the --config file, or -Dkey=value")
                  .formatted(ZONE, PIPELINE));
    };
  }

  private static ZoneId zone(int line, String name) {
    try {
      ZoneId zone = ZoneId.of(name);
      // Flink accepts fewer zone names than the JDK does. It would read 'UTC+8' as UTC.
      TableConfig.getDefault().set(ZONE, name).getLocalTimeZone();
      return zone;
    } catch (DateTimeException | IllegalArgumentException | ValidationException unknown) {
      throw new CompileException(
          line,
          "'"
              + name
              + "' is not a time zone; write one such as 'Asia/Shanghai', 'UTC' or 'GMT+08:00'");
    }
  }

  private static String pipeline(int line, String name) {
    if (!PIPELINE_NAME.matcher(name).matches()) {
      throw new CompileException(
          line,
          "'" + name + "' cannot name a pipeline; use up to 100 letters, digits, '_', '.' and '-'");
    }
    return name;
  }
}
