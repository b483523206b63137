package dev.footfall.format;

import dev.footfall.event.text.EventOptions;
import dev.footfall.event.text.OtherTimes;
import dev.footfall.event.text.ScalarParser;
import dev.footfall.event.text.TimeFormat;
import dev.footfall.event.text.VersionTimes;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.List;

/**
 * A physical column of the event table, with its index in the row and the parser for its values.
 */
record ColumnReader(int index, String name, String source, ValueType type, ScalarParser scalars) {

  static List<ColumnReader> of(EventTable table) {
    EventOptions options = new EventOptions(table);
    List<ColumnReader> columns = new ArrayList<>();
    for (EventTable.Field field : table.fields()) {
      OtherTimes others = new OtherTimes(options.eventTimes(), options.recordZone());
      TimeFormat times =
          switch (field.name()) {
            case EventTable.EVENT_TIME -> options.eventTimes();
            case EventTable.VERSION_TIME -> table.keyed() ? new VersionTimes(others) : others;
            default -> others;
          };
      boolean stated =
          field.name().equals(EventTable.EVENT_TIME)
              && table.options().containsKey(EventTable.TIME_FORMAT);
      boolean debezium = table.format().debezium() && !stated && !field.isMetadata();
      ScalarParser scalars = new ScalarParser(options.numbers(), times, table.zone(), debezium);
      columns.add(
          new ColumnReader(columns.size(), field.name(), field.source(), field.type(), scalars));
    }
    return List.copyOf(columns);
  }
}
