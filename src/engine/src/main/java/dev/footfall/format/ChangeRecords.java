package dev.footfall.format;

import dev.footfall.schema.EventTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the rows in a change log's JSON records, whatever a table's columns make of them. */
public final class ChangeRecords {
  private ChangeRecords() {}

  /** Returns the rows that a change has written. A dump's row is returned as it is. */
  public static List<?> rows(@Nullable Object tree) {
    if (!(payload(tree) instanceof Map<?, ?> record) || DebeziumFormat.isHeartbeat(record)) {
      return List.of();
    } else if (DebeziumFormat.isChange(record)) {
      return record.get(DebeziumFormat.AFTER) instanceof Map<?, ?> row ? List.of(row) : List.of();
    } else if (CanalFormat.isMessage(record)) {
      return record.get(CanalFormat.DATA) instanceof List<?> rows ? rows : List.of();
    }
    return List.of(record);
  }

  /** Returns the format of a change log's record, or nothing for any other record. */
  public static Optional<EventTable.Format> formatOf(@Nullable Object tree) {
    if (!(payload(tree) instanceof Map<?, ?> record)) {
      return Optional.empty();
    } else if (DebeziumFormat.isChange(record)) {
      return Optional.of(EventTable.Format.DEBEZIUM_JSON);
    }
    return CanalFormat.isMessage(record)
        ? Optional.of(EventTable.Format.CANAL_JSON)
        : Optional.empty();
  }

  static @Nullable Object payload(@Nullable Object tree) {
    return tree instanceof Map<?, ?> fields && DebeziumJson.isEnvelope(fields)
        ? fields.get("payload")
        : tree;
  }
}
