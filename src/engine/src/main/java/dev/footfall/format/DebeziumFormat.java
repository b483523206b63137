package dev.footfall.format;

import dev.footfall.event.BadRecord;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.format.tree.ConnectTypes;
import dev.footfall.format.tree.TreeCodec;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.EventTable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Reads Debezium's change events, in JSON or in Avro. A text row that is no change event is a row
 * of the table's dump. This is the per-event path.
 */
final class DebeziumFormat implements RecordFormat {
  static final String OP = "op";
  static final String BEFORE = "before";
  static final String AFTER = "after";
  static final String SOURCE = "source";

  /** The {@code source.connector} of a dump's row that Footfall has published. */
  static final String OWN_CONNECTOR = "footfall";

  /** The header in which an insertion names the primary key that its row had until then. */
  static final String FORMER_KEY_HEADER = "__debezium.oldkey";

  private final List<EventTable.Field> fields;
  private final @Nullable TreeCodec avro;
  private final DebeziumJson json = new DebeziumJson();
  private final ChangedRows typed;
  private final ChangedRows untyped;

  /** Takes the codec of a table in Avro, or null. */
  DebeziumFormat(EventTable table, @Nullable TreeCodec avro, boolean keepUndeclared) {
    this.fields = table.fields();
    this.avro = avro;
    typed = new ChangedRows(table, keepUndeclared, new TreeValues(table));
    untyped = new ChangedRows(table, keepUndeclared, TreeValues.refusingBase64(table));
  }

  static boolean isChange(Map<?, ?> record) {
    return record.get(OP) instanceof String
        && (record.containsKey(AFTER)
            || record.containsKey(BEFORE)
            || record.get(SOURCE) instanceof Map);
  }

  @Override
  public List<Part> split(RawRecord record, byte[] value) {
    Map<String, @Nullable Object> tree = avro == null ? json.read(value) : avro.read(value);
    if (tree != null && isChange(tree)) {
      List<Part> parts = change(tree);
      if ("c".equals(tree.get(OP))) {
        requireFormerKey(record, parts.get(0).change().unchanged());
      }
      return parts;
    } else if (tree == null || isHeartbeat(tree)) {
      return List.of();
    } else if (record.textRow()) {
      return List.of(typed.row(row(tree, json.schema()), Change.PLAIN));
    }
    throw new BadRecord(
        Reason.MALFORMED,
        "the record is not a Debezium change event, with op, before and after. If the connector unwraps its events with ExtractNewRecordState, use a plain format");
  }

  private List<Part> change(Map<String, @Nullable Object> event) {
    Map<?, ?> source = event.get(SOURCE) instanceof Map<?, ?> given ? given : Map.of();
    boolean certain =
        avro != null
            || json.schema() != ConnectSchema.NONE
            || OWN_CONNECTOR.equals(source.get(ConnectTypes.CONNECTOR));
    ChangedRows rows = certain ? typed : untyped;
    String op = String.valueOf(event.get(OP));
    return switch (op) {
      case "c", "u" -> version(rows, event, DebeziumSource.change(Change.Kind.ROW, source));
      case "r" -> version(rows, event, DebeziumSource.change(Change.Kind.SNAPSHOT, source));
      case "d" ->
          List.of(
              rows.deletion(
                  event.get(BEFORE) instanceof Map<?, ?> before
                      ? row(before, json.schema().field(BEFORE))
                      : Map.of(),
                  DebeziumSource.change(Change.Kind.DELETION, source)));
      case "m" -> List.of();
      case "t" -> throw Change.truncation();
      default -> throw BadRecord.wrongType(op, "is not one of Debezium's operations").in(OP);
    };
  }

  /** An insertion leaves values out only if it stands for a change of the primary key. */
  private static void requireFormerKey(RawRecord record, Set<String> unchanged) {
    if (!unchanged.isEmpty()
        && record.envelope().headers().stream()
            .noneMatch(header -> header.name().equals(FORMER_KEY_HEADER))) {
      throw new BadRecord(
          Reason.MISSING_VALUE,
          "the row has a new primary key, and the log left out its long value of %s. The Kafka header %s would name the row that has it, but is missing. Read the connector's own topic, or set REPLICA IDENTITY FULL on the table"
              .formatted(String.join(", ", new TreeSet<>(unchanged)), FORMER_KEY_HEADER));
    }
  }

  private List<Part> version(ChangedRows rows, Map<String, @Nullable Object> event, Change change) {
    if (!(event.get(AFTER) instanceof Map<?, ?> after)) {
      throw new BadRecord(Reason.MISSING_VALUE, "after, the changed row, is not an object");
    }
    Set<String> unchanged = takeUnchanged(Trees.asObject(after));
    return List.of(rows.row(row(after, json.schema().field(AFTER)), change.leaving(unchanged)));
  }

  /**
   * Clears the placeholders that columns read, and returns those columns. An undeclared field keeps
   * its placeholder, so that a column that is added later does not take it for NULL.
   */
  private Set<String> takeUnchanged(Map<String, @Nullable Object> row) {
    Set<String> unchanged = Set.of();
    for (Map.Entry<String, @Nullable Object> value : row.entrySet()) {
      if (!UnchangedValues.is(value.getValue())) {
        continue;
      }
      unchanged = new HashSet<>(unchanged);
      value.setValue(UnchangedValues.PLACEHOLDER);
      for (EventTable.Field field : fields) {
        if (UnchangedValues.reads(field.source(), value.getKey())) {
          unchanged.add(field.name());
          value.setValue(null);
        }
      }
    }
    return Set.copyOf(unchanged);
  }

  private Map<?, ?> row(Map<?, ?> row, ConnectSchema schema) {
    return avro == null && schema.typed(row) instanceof Map<?, ?> converted ? converted : row;
  }

  static boolean isHeartbeat(Map<?, ?> record) {
    return record.containsKey(ConnectTypes.TIME)
        && Set.of(ConnectTypes.TIME, "ts_us", "ts_ns").containsAll(record.keySet());
  }
}
