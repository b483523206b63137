package dev.footfall.event;

import dev.footfall.feature.EventTable;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.List;

/** A physical column, with its place in the row and the way its values are spelled. */
record Slot(int index, String name, String source, ValueType type, Scalars scalars) {

  static List<Slot> of(EventTable table) {
    EventOptions options = new EventOptions(table);
    List<Slot> slots = new ArrayList<>();
    for (EventTable.Field field : table.fields()) {
      TimeSpelling times =
          field.name().equals(EventTable.EVENT_TIME)
              ? options.eventTimes()
              : new OtherTimes(options.eventTimes(), table.zone());
      Scalars scalars = new Scalars(options.numbers(), times, table.zone());
      slots.add(new Slot(slots.size(), field.name(), field.source(), field.type(), scalars));
    }
    return List.copyOf(slots);
  }
}
