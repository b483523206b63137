package dev.footfall.format.tree;

import dev.footfall.event.text.EventOptions;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Derives the type of a table's records from its columns, for a format that is given no schema. */
public final class RecordShape {
  private RecordShape() {}

  /**
   * Returns a ROW with a field for each source, in the order of the columns. A dotted source
   * becomes a field of a nested ROW, and metadata columns are left out.
   */
  public static ValueType of(EventTable table) {
    Map<String, @Nullable Object> shape = new LinkedHashMap<>();
    List<String> taken = new ArrayList<>();
    for (EventTable.Field field : table.fields()) {
      String path = field.source().toLowerCase(Locale.ROOT) + ".";
      if (!field.isMetadata() && taken.stream().noneMatch(path::startsWith)) {
        taken.add(path);
        Trees.put(shape, field.source(), field.type());
      }
    }
    Optional.ofNullable(EventOptions.eventArray(table))
        .flatMap(path -> Trees.find(shape, path))
        .ifPresent(events -> events.setValue(ValueType.array(type(events.getValue()))));
    return type(shape);
  }

  /** Returns the type of Debezium's change events for the table's rows. */
  public static ValueType ofChanges(EventTable table) {
    Map<String, @Nullable Object> source = new LinkedHashMap<>();
    ConnectTypes.SOURCE_NUMBERS.forEach(name -> source.put(name, ValueType.BIGINT));
    ConnectTypes.SOURCE_TEXTS.forEach(name -> source.put(name, ValueType.STRING));
    return ValueType.row(
        List.of("before", "after", "source", "op"),
        List.of(of(table), of(table), type(source), ValueType.STRING));
  }

  private static ValueType type(@Nullable Object shape) {
    if (shape instanceof Map<?, ?> fields) {
      return ValueType.row(
          List.copyOf(Trees.asObject(fields).keySet()),
          fields.values().stream().map(RecordShape::type).toList());
    }
    return (ValueType) Objects.requireNonNull(shape);
  }
}
