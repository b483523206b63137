package dev.footfall.format;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Limits;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.EventTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads Canal's flat messages, each of which holds the rows that one statement changed. A text row
 * that is no message is a row of the table's dump.
 */
final class CanalFormat implements RecordFormat {
  static final String DATA = "data";
  static final String OLD = "old";
  static final String TYPE = "type";
  static final String IS_DDL = "isDdl";

  /** MySQL's mark for an unknown date, which is on no calendar. */
  private static final Pattern ZERO_DATE = Pattern.compile("0000-00-00( 00:00:00(\\.0+)?)?");

  private final ChangedRows rows;
  private final int columns;
  private final @Nullable Pattern databases;
  private final @Nullable Pattern tables;

  CanalFormat(EventTable table, boolean keepUndeclared) {
    rows = new ChangedRows(table, keepUndeclared, new TreeValues(table));
    columns = table.fields().size();
    databases = pattern(table, FormatOptions.CANAL_DATABASES);
    tables = pattern(table, FormatOptions.CANAL_TABLES);
  }

  static boolean isMessage(Map<?, ?> record) {
    return record.get(TYPE) instanceof String type
        && (record.containsKey(IS_DDL)
            || (record.get(DATA) instanceof List && type.matches("INSERT|UPDATE|DELETE|INIT")));
  }

  @Override
  public List<Part> split(RawRecord record, byte[] value) {
    Object tree = JsonSyntax.value(value);
    if (tree == null) {
      return List.of();
    } else if (tree instanceof Map<?, ?> message && isMessage(message)) {
      return includes(databases, message.get("database")) && includes(tables, message.get("table"))
          ? changes(message)
          : List.of();
    } else if (tree instanceof Map<?, ?> row && record.textRow()) {
      return List.of(rows.row(row(row), Change.PLAIN));
    }
    throw new BadRecord(
        Reason.MALFORMED,
        "the record is not a Canal message, with type and data; set canal.mq.flatMessage to true");
  }

  private List<Part> changes(Map<?, ?> message) {
    String type = String.valueOf(message.get(TYPE));
    Change.Kind kind =
        switch (type) {
          case "INSERT", "UPDATE" -> Change.Kind.ROW;
          case "INIT" -> Change.Kind.SNAPSHOT;
          case "DELETE" -> Change.Kind.DELETION;
          case "TRUNCATE" -> throw Change.truncation();
          default -> null;
        };
    if (kind == null && !(message.get(DATA) instanceof List<?> data && !data.isEmpty())) {
      return List.of();
    } else if (kind == null) {
      throw BadRecord.wrongType(type, "is not one of Canal's changes to rows").in(TYPE);
    }
    if (!(message.get(DATA) instanceof List<?> data)) {
      throw new BadRecord(Reason.MISSING_VALUE, "data, the changed rows, is not an array");
    } else if (data.size() > Limits.EVENTS_IN_RECORD) {
      throw new BadRecord(Reason.TOO_LARGE, "more than " + Limits.EVENTS_IN_RECORD + " rows");
    }
    List<?> old = type.equals("UPDATE") && message.get(OLD) instanceof List<?> it ? it : List.of();
    return parts(data, old, Change.at(kind, Change.timeOf(message.get("es"))));
  }

  private List<Part> parts(List<?> data, List<?> old, Change change) {
    List<Part> parts = new ArrayList<>();
    for (int i = 0; i < data.size(); i++) {
      Map<String, @Nullable Object> row = row(data.get(i));
      if (i < old.size() && old.get(i) != null) {
        Map<String, @Nullable Object> before = before(row, old.get(i));
        if (!rows.haveSameKey(before, row, columns)) {
          parts.add(rows.deletion(before, Change.at(Change.Kind.DELETION, change.time())));
        }
      }
      parts.add(change.deletes() ? rows.deletion(row, change) : rows.row(row, change));
    }
    return parts;
  }

  /** Returns an updated row as it was. The old values are only those that changed. */
  static Map<String, @Nullable Object> before(Object updated, @Nullable Object old) {
    Map<String, @Nullable Object> before = new LinkedHashMap<>(row(updated));
    before.putAll(row(old));
    return before;
  }

  private static Map<String, @Nullable Object> row(@Nullable Object tree) {
    if (!(tree instanceof Map<?, ?> fields)) {
      throw new BadRecord(Reason.MALFORMED, "a changed row is not an object");
    }
    Map<String, @Nullable Object> row = Trees.asObject(fields);
    row.replaceAll((name, value) -> value instanceof String text && isZero(text) ? null : value);
    return row;
  }

  private static boolean isZero(String text) {
    return text.startsWith("0000-") && ZERO_DATE.matcher(text).matches();
  }

  /** A dump's row that Footfall has published names no table, and is meant for this one. */
  private static boolean includes(@Nullable Pattern wanted, @Nullable Object name) {
    return wanted == null || name == null || wanted.matcher(name.toString()).matches();
  }

  private static @Nullable Pattern pattern(EventTable table, String option) {
    String text = table.options().get(option);
    return text == null ? null : Pattern.compile(text);
  }
}
