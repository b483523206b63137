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

/**
 * Converts an id that an operator typed into the forms in which it may be stored. The id is parsed
 * with every type that {@code user_id} has in the namespace, so {@code 007} may stand for both
 * {@code 007} and {@code 7}.
 */
final class TypedIds {
  private final Set<ValueType> types = new LinkedHashSet<>();
  private final ZoneId zone;

  /**
   * Collects the types of {@code user_id}, including those of earlier definitions, whose events may
   * still be stored.
   */
  TypedIds(Store store, List<EventTable> tables) {
    zone = store.catalog().zone();
    tables.stream()
        .filter(table -> table.indexOf(EventTable.USER_ID) >= 0)
        .forEach(table -> types.add(table.columns().get(table.indexOf(EventTable.USER_ID)).type()));
    store.catalog().histories().streams().stream()
        .flatMap(stream -> Stream.ofNullable(stream.parsingRules()))
        .flatMap(rules -> rules.fields().stream())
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

  /**
   * Returns the texts under which the id may be stored. Throws if the id fits none of the types.
   */
  Set<String> forms(String typed) {
    Set<String> forms = new LinkedHashSet<>();
    String error = "";
    for (ValueType type : types) {
      try {
        forms.add(
            ValueText.format(TypedKeys.value(new Column(EventTable.USER_ID, type), typed, zone)));
      } catch (FootfallException ofAnotherType) {
        error = String.valueOf(ofAnotherType.getMessage());
      }
    }
    if (forms.isEmpty()) {
      throw new FootfallException(error + " Nothing was erased.");
    }
    return forms;
  }
}
