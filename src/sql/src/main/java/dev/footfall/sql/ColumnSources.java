package dev.footfall.sql;

import dev.footfall.event.text.FormatOptions;
import dev.footfall.schema.Metadata;
import dev.footfall.value.ValueType;
import dev.footfall.value.ValueType.Kind;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.sql.parser.ddl.SqlTableColumn;
import org.apache.flink.sql.parser.ddl.SqlTableColumn.SqlMetadataColumn;

/**
 * Says which part of a record each physical column reads: a field of the value, the key, or other
 * metadata. The spellings are those of Flink's Kafka connector. Flink has no metadata called {@code
 * key} or {@code headers.<name>}.
 */
final class ColumnSources {
  static final String KEY_FORMAT = FormatOptions.KEY_FORMAT;
  static final String KEY_FIELDS = "key.fields";
  static final String KEY_PREFIX = "key.fields-prefix";
  static final String INCLUDE = "fields-include";
  static final Set<String> KEYS = Set.of(KEY_FORMAT, KEY_FIELDS, KEY_PREFIX, INCLUDE);

  private final TableOptions options;
  private final List<String> keyColumns;
  private final boolean rawKey;

  ColumnSources(TableOptions options) {
    this.options = options;
    keyColumns =
        Stream.of(options.value(KEY_FIELDS).orElse("").split("[;,]", -1))
            .map(String::strip)
            .filter(it -> !it.isEmpty())
            .toList();
    rawKey = options.value(KEY_FORMAT).orElse("").equalsIgnoreCase("raw");
    checkKeyOptions();
  }

  String of(SqlTableColumn column, ValueType type) {
    String name = column.getName().getSimple();
    boolean mapped = !options.sourceOf(name).equals(name);
    if (column instanceof SqlMetadataColumn metadata) {
      if (mapped || keyColumns.contains(name)) {
        throw new CompileException(
            column.getName(),
            name + " is a METADATA column, so no option can give it another source");
      }
      return metadata(metadata, type);
    } else if (Metadata.isSource(options.sourceOf(name))) {
      throw new CompileException(
          column.getName(), name + " names a reserved field; declare it as a METADATA column");
    } else if (!keyColumns.contains(name)
        || options.value(INCLUDE).orElse("").equalsIgnoreCase("ALL")) {
      return options.sourceOf(name);
    } else if (!rawKey) {
      return Metadata.KEY_FIELD
          + (mapped
              ? options.sourceOf(name)
              : StringUtils.removeStart(name, options.value(KEY_PREFIX).orElse("")));
    } else if (type.kind() != Kind.STRING && !type.integral()) {
      throw new CompileException(
          column.getName(), name + " is a raw key; make it a STRING or a whole number");
    }
    return type.integral() ? Metadata.BINARY_KEY : Metadata.KEY;
  }

  void checkKeyColumns(List<String> physical) {
    if (!physical.containsAll(keyColumns)) {
      throw options.error(
          KEY_FIELDS, "names no physical column; there are " + String.join(", ", physical));
    }
  }

  private void checkKeyOptions() {
    Optional<String> format = options.value(KEY_FORMAT);
    if (format.isPresent() == keyColumns.isEmpty()) {
      throw options.error(
          format.isPresent() ? KEY_FORMAT : KEY_FIELDS,
          "needs both '" + KEY_FORMAT + "' and the columns in '" + KEY_FIELDS + "'");
    } else if (format.isPresent() && !rawKey && !format.get().matches("(?i)json|avro-confluent")) {
      throw options.error(KEY_FORMAT, "must be 'raw', 'json' or 'avro-confluent'");
    } else if (rawKey && keyColumns.size() > 1) {
      throw options.error(KEY_FIELDS, "must name one column, because the key is raw");
    } else if (!options.value(INCLUDE).orElse("ALL").matches("(?i)ALL|EXCEPT_KEY")) {
      throw options.error(INCLUDE, "must be 'ALL' or 'EXCEPT_KEY'");
    } else if (format.isPresent() && options.value(INCLUDE).isEmpty() && options.isPositional()) {
      throw options.error(
          KEY_FIELDS,
          "needs 'value.fields-include' in this format: 'ALL' if the value has these fields too, or else 'EXCEPT_KEY'");
    }
  }

  private static String advice(String metadata) {
    return metadata.matches("(value\\.)?(source\\.timestamp|event-timestamp)")
        ? "remove the column, because a change's time in the database is its version time already"
        : "write METADATA FROM 'key', 'headers', 'headers.<name>', 'timestamp', 'topic', 'partition' or 'offset'";
  }

  private static String metadata(SqlMetadataColumn column, ValueType type) {
    String name = column.getMetadataAlias().orElse(column.getName().getSimple());
    String source =
        Metadata.named(name)
            .orElseThrow(
                () ->
                    new CompileException(
                        column.getName(),
                        "there is no METADATA '%s'; %s".formatted(name, advice(name))));
    List<String> fitting =
        switch (source) {
          case Metadata.HEADERS -> List.of("MAP<STRING, STRING>");
          case Metadata.TIMESTAMP -> List.of("TIMESTAMP_LTZ(3)", "TIMESTAMP(3)", "BIGINT");
          case Metadata.TOPIC -> List.of("STRING");
          case Metadata.PARTITION -> List.of("INT", "BIGINT", "STRING");
          case Metadata.OFFSET -> List.of("BIGINT", "STRING");
          default -> List.of();
        };
    if (fitting.isEmpty()
        ? !type.scalar()
        : !fitting.contains(type.toString().replaceFirst("\\([4-9]\\)", "(3)"))) {
      throw new CompileException(
          column.getName(),
          "METADATA '%s' must be %s"
              .formatted(
                  name,
                  fitting.isEmpty()
                      ? "a STRING, a number or a time"
                      : String.join(" or ", fitting)));
    }
    return source;
  }
}
