package dev.footfall.format;

import dev.footfall.event.text.EventOptions;
import dev.footfall.schema.EventTable;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The version of the event table under which some events were stored.
 *
 * @param table the table, with only its physical columns
 * @param keptUndeclared whether the fields that no column read were stored
 * @param keptSent whether the original text was stored for values that parsing changed. Layout 1 of
 *     the stored format did not store it.
 */
public record StoredTable(EventTable table, boolean keptUndeclared, boolean keptSent) {
  /** Returns the stored column that has the same source as the field, preferring the same name. */
  Optional<EventTable.Field> withSource(EventTable.Field field) {
    return table.fields().stream()
        .filter(old -> old.source().equalsIgnoreCase(field.source()))
        .min(Comparator.comparing(old -> !old.name().equals(field.name())));
  }

  /**
   * Returns the stored column with the field's name, if the later table no longer reads its source.
   */
  Optional<EventTable.Field> replacedBy(EventTable.Field field, EventTable later) {
    return table.fields().stream()
        .filter(old -> old.name().equals(field.name()))
        .filter(
            old ->
                later.fields().stream()
                    .noneMatch(current -> current.source().equalsIgnoreCase(old.source())))
        .findFirst();
  }

  /** Whether the field was stored among the undeclared fields, for the records that had it. */
  boolean kept(EventTable.Field field) {
    return keptUndeclared
        && !field.isMetadata()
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
