package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Event;
import dev.footfall.event.SentValue;
import dev.footfall.event.text.DefaultTimes;
import dev.footfall.event.text.NumberSyntax;
import dev.footfall.event.text.ScalarParser;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads what one stored column holds as a column of today's table, whose type or options may
 * differ.
 */
final class StoredColumn {
  private final EventTable.Field old;
  private final ColumnReader slot;
  private final StoredTable then;
  private final @Nullable String nullLiteral;
  private final boolean unchanged;
  private final boolean exact;
  private final ScalarParser plain;

  StoredColumn(EventTable.Field old, StoredTable then, ColumnReader slot, EventTable now) {
    this.old = old;
    this.slot = slot;
    this.then = then;
    // A change of format changes how later records are written, and says nothing of these.
    boolean sameFormat = then.table().format() == now.format();
    nullLiteral = (sameFormat ? now : then.table()).options().get(EventTable.NULL_LITERAL);
    boolean sameOptions =
        Objects.equals(nullLiteral, then.table().options().get(EventTable.NULL_LITERAL))
            && (!old.holds(ValueType::numeric) || isComma(then.table()) == isComma(now))
            && (!old.holds(StoredColumn::isTime) || sameTimes(then.table(), now));
    unchanged = sameOptions && old.type().equals(slot.type());
    boolean asSent =
        old.holds(type -> type.kind() == ValueType.Kind.ROW)
            ? then.keptInside(old)
            : then.keptSent();
    exact =
        unchanged
            || asSent
            || ((sameOptions || isText(old.type())) && widens(old.type(), slot.type()));
    plain = new ScalarParser(NumberSyntax.POINT, new DefaultTimes(now.zone()), now.zone());
  }

  /** Whether {@link #read} gives what today's table would have made of the record. */
  boolean isExact() {
    return exact;
  }

  /** Throws {@link BadRecord} if today's type cannot hold the value. */
  @Nullable Object read(Event event) {
    Object value = event.values().get(old.name());
    if (unchanged) {
      return value;
    }
    try {
      SentValue sent = event.sent().get(old.name());
      return sent == null ? convert(value, old.type(), slot.type()) : reread(sent, slot.type());
    } catch (BadRecord unreadable) {
      // The producer has changed its spelling, and the option has followed. The old reading stands.
      if (old.type().equals(slot.type())) {
        return value;
      }
      throw unreadable.in(slot.name());
    }
  }

  private @Nullable Object reread(SentValue sent, ValueType type) {
    if (!sent.json() && sent.text().equals(nullLiteral)) {
      return null;
    }
    if (!type.scalar() && !sent.text().isBlank()) {
      return JsonValues.parse(
          sent.text().getBytes(UTF_8),
          new ColumnReader(0, slot.name(), slot.source(), type, slot.scalars()));
    }
    return sent.json()
        ? slot.scalars().fromNumber(sent.text(), type)
        : slot.scalars().fromText(sent.text(), type);
  }

  private @Nullable Object convert(@Nullable Object value, ValueType from, ValueType to) {
    if (value == null) {
      return null;
    }
    if (from.scalar()) {
      return then.keptSent() || isText(from)
          ? reread(SentValue.usual(value, then.table().format()), to)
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
      int place = placeOf(to.names().get(i), from);
      converted.add(place < 0 ? null : convert(parts.get(place), from.child(place), to.child(i)));
    }
    return converted;
  }

  /**
   * Whether a typed value, with no text beside it, says all that the other type would have read.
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
              int place = to.names().isEmpty() ? i : placeOf(to.names().get(i), from);
              return place >= 0 && widens(from.child(place), to.child(i));
            });
  }

  private static int placeOf(String name, ValueType row) {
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

  static boolean sameTimes(EventTable one, EventTable other) {
    return one.zone().getRules().equals(other.zone().getRules())
        && Objects.equals(
            one.options().get(EventTable.TIME_FORMAT), other.options().get(EventTable.TIME_FORMAT));
  }
}
