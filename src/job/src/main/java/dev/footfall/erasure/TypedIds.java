package dev.footfall.erasure;

import dev.footfall.FootfallException;
import dev.footfall.event.text.TypedKeys;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.time.ZoneId;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a typed id as each table of a namespace reads {@code user_id}. */
final class TypedIds {
  private final Set<ValueType> types = new LinkedHashSet<>();
  private final ZoneId zone;

  /** Earlier forms of the tables count too, since their events are still stored. */
  TypedIds(Store store, List<EventTable> tables) {
    zone = store.catalog().zone();
    tables.forEach(
        table -> types.add(table.columns().get(table.indexOf(EventTable.USER_ID)).type()));
    store.catalog().histories().streams().stream()
        .flatMap(stream -> Stream.ofNullable(stream.reading()))
        .flatMap(reading -> reading.fields().stream())
        .filter(field -> field.name().equals(EventTable.USER_ID))
        .forEach(field -> types.add(field.type()));
    store.catalog().views().stream()
        .flatMap(view -> view.keys().stream())
        .filter(key -> key.name().equals(EventTable.USER_ID))
        .forEach(key -> types.add(key.type()));
    if (types.isEmpty()) {
      types.add(ValueType.STRING);
    }
  }

  /** The texts under which the id may be stored. Throws if no table can have it. */
  Set<String> forms(String typed) {
    Set<String> forms = new LinkedHashSet<>();
    String refusal = "";
    for (ValueType type : types) {
      try {
        forms.add(
            ValueText.format(TypedKeys.value(new Column(EventTable.USER_ID, type), typed, zone)));
      } catch (FootfallException ofAnotherType) {
        refusal = String.valueOf(ofAnotherType.getMessage());
      }
    }
    if (forms.isEmpty()) {
      throw new FootfallException(refusal + " Nothing was erased.");
    }
    return forms;
  }
}
