package dev.footfall.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.BadRecord;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.text.EventOptions;
import dev.footfall.event.text.NumberSyntax;
import dev.footfall.event.text.Numbers;
import dev.footfall.format.CsvRecordWriter;
import dev.footfall.format.JsonSyntax;
import dev.footfall.format.tree.ByteText;
import dev.footfall.format.tree.Leaf;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a row that has named fields as a record of a CSV table. */
final class TreeAsCsv {
  private final List<EventTable.Field> columns;
  private final CsvRecordWriter csv;
  private final boolean decimalCommas;

  TreeAsCsv(EventTable table) {
    columns = table.fields();
    csv = new CsvRecordWriter(table);
    decimalCommas = new EventOptions(table).numbers() == NumberSyntax.COMMA;
  }

  RawRecord record(Map<String, @Nullable Object> fields, @Nullable String origin) {
    for (EventTable.Field column : columns) {
      csv.addValue(
          Trees.find(fields, column.source())
              .map(Map.Entry::getValue)
              .map(value -> cell(value, column.type()))
              .orElse(null));
    }
    return new RawRecord(csv.finish().getBytes(UTF_8), origin, null).withColumns(csv.names());
  }

  /** Converts a line of a JSON file, or marks it as rejected. */
  RawRecord record(RawRecord line) {
    byte[] json = line.value();
    try {
      if (json == null || line.fault() != null) {
        return line;
      } else if (ByteText.utf8(json, json.length) != null
          && JsonSyntax.value(json) instanceof Map<?, ?> fields) {
        return record(Trees.asObject(fields), line.origin());
      }
      throw new BadRecord(Reason.MALFORMED, "the line is not a JSON object in UTF-8");
    } catch (BadRecord e) {
      return line.markedRejected(e.rejection());
    }
  }

  private String cell(Object value, ValueType type) {
    if (value instanceof Map || value instanceof List) {
      return JsonTree.format(value);
    }
    String text = ValueText.format(value);
    boolean number = value instanceof Number || value instanceof Leaf.Digits;
    if (number && type.equals(ValueType.STRING)) {
      return Numbers.asText(text);
    }
    return number && decimalCommas && type.numeric() ? text.replace('.', ',') : text;
  }
}
