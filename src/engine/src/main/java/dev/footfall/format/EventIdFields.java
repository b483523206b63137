package dev.footfall.format;

import dev.footfall.schema.EventTable;
import dev.footfall.schema.UserField;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds the physical columns from which a table derives {@code event_id}. */
public final class EventIdFields {
  private EventIdFields() {}

  /** Returns their indexes. A keyed table has none, because it drops no duplicates. */
  public static List<Integer> of(EventTable table) {
    int id = table.keyed() ? -1 : table.indexOf(EventTable.EVENT_ID);
    if (id < table.fields().size()) {
      return id < 0 ? List.of() : List.of(id);
    }
    Set<UserField> read =
        UserField.of(table.topic(), table.fields(), table.identifier(EventTable.EVENT_ID));
    return IntStream.range(0, table.fields().size())
        .filter(
            i ->
                read.stream()
                    .anyMatch(it -> it.source().equalsIgnoreCase(table.fields().get(i).source())))
        .boxed()
        .toList();
  }
}
