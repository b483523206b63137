package dev.footfall.format;

import dev.footfall.event.text.EventOptions;
import dev.footfall.schema.EventTable;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The table under which some events were stored.
 *
 * @param table with its physical columns alone
 * @param keptUndeclared whether the records' other fields were stored
 * @param keptSent whether values that reading changed were also stored as sent, which layout 1 did
 *     not do
 */
public record StoredTable(EventTable table, boolean keptUndeclared, boolean keptSent) {
  /** The column that read what the field reads. */
  Optional<EventTable.Field> withSource(EventTable.Field field) {
    return table.fields().stream()
        .filter(old -> old.source().equalsIgnoreCase(field.source()))
        .min(Comparator.comparing(old -> !old.name().equals(field.name())));
  }

  /** The column of the field's name, if it read a source that the later table no longer reads. */
  Optional<EventTable.Field> replacedBy(EventTable.Field field, EventTable later) {
    return table.fields().stream()
        .filter(old -> old.name().equals(field.name()))
        .filter(
            old ->
                later.fields().stream()
                    .noneMatch(now -> now.source().equalsIgnoreCase(old.source())))
        .findFirst();
  }

  /** Whether the field, if a record had it and no column read it, is among the undeclared ones. */
  boolean kept(EventTable.Field field) {
    return keptUndeclared
        && Stream.concat(
                table.fields().stream().map(EventTable.Field::source),
                EventOptions.neverStored(table).stream())
            .noneMatch(other -> overlap(other, field.source()));
  }

  /** Whether the field's ROWs were stored with the fields that they did not declare. */
  boolean keptInside(EventTable.Field field) {
    return keptSent
        && keptUndeclared
        && EventOptions.neverStored(table).stream()
            .noneMatch(path -> overlap(path, field.source()));
  }

  private static boolean overlap(String onePath, String otherPath) {
    String one = onePath.toLowerCase(Locale.ROOT) + ".";
    String other = otherPath.toLowerCase(Locale.ROOT) + ".";
    return one.startsWith(other) || other.startsWith(one);
  }
}
