package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Event;
import dev.footfall.event.SentValue;
import dev.footfall.event.text.DefaultTimes;
import dev.footfall.event.text.EventOptions;
import dev.footfall.event.text.NumberSyntax;
import dev.footfall.event.text.ScalarParser;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Converts the values of one stored column to a column of the current table, whose type or parsing
 * options may differ. It parses the original text again where that was stored.
 */
final class StoredColumn {
  private final EventTable.Field old;
  private final ColumnReader column;
  private final StoredTable storedTable;
  private final @Nullable String nullLiteral;
  private final boolean unchanged;
  private final boolean exact;
  private final ScalarParser plain;

  StoredColumn(
      EventTable.Field old, StoredTable storedTable, ColumnReader column, EventTable current) {
    this.old = old;
    this.column = column;
    this.storedTable = storedTable;
    // A change of format applies only to later records, so stored ones keep their old null literal.
    boolean sameFormat = storedTable.table().format() == current.format();
    nullLiteral =
        (sameFormat ? current : storedTable.table()).options().get(EventTable.NULL_LITERAL);
    boolean sameOptions =
        Objects.equals(nullLiteral, storedTable.table().options().get(EventTable.NULL_LITERAL))
            && (!old.holds(ValueType::numeric) || isComma(storedTable.table()) == isComma(current))
            && (!old.holds(StoredColumn::isTime) || sameTimes(storedTable.table(), current));
    unchanged = sameOptions && old.type().equals(column.type());
    boolean asSent =
        old.holds(type -> type.kind() == ValueType.Kind.ROW)
            ? storedTable.keptInside(old)
            : storedTable.keptSent();
    exact =
        unchanged
            || asSent
            || ((sameOptions || isText(old.type())) && widens(old.type(), column.type()));
    plain = new ScalarParser(NumberSyntax.POINT, new DefaultTimes(current.zone()), current.zone());
  }

  /**
   * Whether {@link #read} returns what the current table would have read from the original record.
   */
  boolean isExact() {
    return exact;
  }

  /**
   * Returns the converted value, or throws {@link BadRecord} if the current type cannot hold it.
   */
  @Nullable Object read(Event event) {
    Object value = event.values().get(old.name());
    if (unchanged) {
      return value;
    }
    try {
      SentValue sent = event.sent().get(old.name());
      return sent == null ? convert(value, old.type(), column.type()) : reread(sent, column.type());
    } catch (BadRecord unreadable) {
      // The type is the same, so an option was changed to follow a change in the producer's output.
      // The value that was parsed with the old option is still right.
      if (old.type().equals(column.type())) {
        return value;
      }
      throw unreadable.in(column.name());
    }
  }

  private @Nullable Object reread(SentValue sent, ValueType type) {
    if (!sent.json() && sent.text().equals(nullLiteral)) {
      return null;
    }
    if (!type.scalar() && !sent.text().isBlank()) {
      return JsonValues.parse(
          sent.text().getBytes(UTF_8),
          new ColumnReader(0, column.name(), column.source(), type, column.scalars()));
    }
    return sent.json()
        ? column.scalars().fromNumber(sent.text(), type)
        : column.scalars().fromText(sent.text(), type);
  }

  private @Nullable Object convert(@Nullable Object value, ValueType from, ValueType to) {
    if (value == null) {
      return null;
    }
    if (from.scalar()) {
      return storedTable.keptSent() || isText(from)
          ? reread(SentValue.usual(value, storedTable.table().format()), to)
          : plain.fromText(ValueText.format(value), to);
    } else if (from.kind() != to.kind()) {
      throw BadRecord.wrongType(value.toString(), "is not " + to);
    } else if (value instanceof Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
      map.forEach(
          (key, part) ->
              converted.put(
                  convert(key, from.child(0), to.child(0)),
                  convert(part, from.child(1), to.child(1))));
      return converted;
    }
    List<?> parts = (List<?>) value;
    List<@Nullable Object> converted = new ArrayList<>();
    if (to.kind() == ValueType.Kind.ARRAY) {
      parts.forEach(part -> converted.add(convert(part, from.child(0), to.child(0))));
    }
    for (int i = 0; i < to.names().size(); i++) {
      int index = indexOf(to.names().get(i), from);
      converted.add(index < 0 ? null : convert(parts.get(index), from.child(index), to.child(i)));
    }
    return converted;
  }

  /**
   * Whether a value of the first type, without its original text, holds everything that the second
   * type would have read.
   */
  private static boolean widens(ValueType from, ValueType to) {
    if (from.equals(to) || isText(from) || (from.integral() && to.numeric())) {
      return true;
    }
    if (from.kind() != to.kind() || from.scalar()) {
      return from.kind() == ValueType.Kind.DECIMAL
          && to.kind() == from.kind()
          && to.scale() == from.scale();
    }
    return IntStream.range(0, to.children().size())
        .allMatch(
            i -> {
              int index = to.names().isEmpty() ? i : indexOf(to.names().get(i), from);
              return index >= 0 && widens(from.child(index), to.child(i));
            });
  }

  private static int indexOf(String name, ValueType row) {
    int exactly = row.names().indexOf(name);
    return exactly >= 0
        ? exactly
        : IntStream.range(0, row.names().size())
            .filter(i -> row.names().get(i).equalsIgnoreCase(name))
            .findFirst()
            .orElse(-1);
  }

  private static boolean isText(ValueType type) {
    return type.kind() == ValueType.Kind.STRING;
  }

  private static boolean isTime(ValueType type) {
    return switch (type.kind()) {
      case DATE, TIMESTAMP, TIMESTAMP_LTZ -> true;
      default -> false;
    };
  }

  private static boolean isComma(EventTable table) {
    return ",".equals(table.options().get(EventTable.DECIMAL_SEPARATOR));
  }

  private static ZoneRules recordRules(EventTable table) {
    return new EventOptions(table).recordZone().getRules();
  }

  static boolean sameTimes(EventTable one, EventTable other) {
    return one.zone().getRules().equals(other.zone().getRules())
        && recordRules(one).equals(recordRules(other))
        && Objects.equals(
            one.options().get(EventTable.TIME_FORMAT), other.options().get(EventTable.TIME_FORMAT));
  }
}
