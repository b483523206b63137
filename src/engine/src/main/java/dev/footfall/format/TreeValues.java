package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.BadRecord;
import dev.footfall.event.SentValue;
import dev.footfall.event.text.DefaultTimes;
import dev.footfall.event.text.EventOptions;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.event.text.NumberSyntax;
import dev.footfall.event.text.ScalarParser;
import dev.footfall.format.tree.Leaf;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import dev.footfall.value.ValueType.Kind;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values of a tree as SQL values, as {@link JsonValues} reads the tree's JSON text. The
 * one difference is that a typed time is read as it is, whatever {@code event-time.format} says.
 * This is the per-event path. An instance is for one thread.
 */
final class TreeValues {
  private static final long LAST_SECOND = Instant.parse("9999-12-31T23:59:59Z").getEpochSecond();

  private final EventTable.Format format;
  private final ScalarParser isoTimes;
  private final BiConsumer<String, ValueType> numberCheck;

  // These describe the last column that was read, as in JsonValues.
  private @Nullable SentValue sent;
  private boolean changedInside;
  private boolean skippedField;

  TreeValues(EventTable table) {
    this(table, (text, type) -> {});
  }

  private TreeValues(EventTable table, BiConsumer<String, ValueType> numberCheck) {
    this.numberCheck = numberCheck;
    format = table.format();
    DefaultTimes times = new DefaultTimes(new EventOptions(table).recordZone());
    isoTimes = new ScalarParser(NumberSyntax.POINT, times, table.zone());
  }

  /** Returns a reader for Debezium's records that have no schema. */
  static TreeValues refusingBase64(EventTable table) {
    boolean trustDigits = table.options().containsKey(FormatOptions.DECIMAL_MODE);
    return new TreeValues(table, (text, type) -> Base64Decimals.refuse(text, type, trustDigits));
  }

  /** Parses a database's JSON column, which a change log sends as text. Other trees are kept. */
  Object opened(Object tree) {
    if (format.changeLog() && tree instanceof String text) {
      String json = text.strip();
      try {
        return json.startsWith("{") || json.startsWith("[")
            ? Objects.requireNonNull(JsonSyntax.value(json.getBytes(UTF_8)))
            : tree;
      } catch (BadRecord notJson) {
        return tree;
      }
    }
    return tree;
  }

  @Nullable Object readColumn(@Nullable Object tree, ColumnReader column) {
    changedInside = false;
    skippedField = false;
    try {
      Object given = tree == null || column.type().scalar() ? tree : opened(tree);
      Object value = read(given, column.type(), column.scalars());
      if (changedInside || skippedField) {
        sent = new SentValue(Trees.json(given), true);
      }
      return value;
    } catch (BadRecord e) {
      throw e.in(column.name());
    }
  }

  @Nullable SentValue sent() {
    return sent;
  }

  boolean skippedField() {
    return skippedField;
  }

  private @Nullable Object read(@Nullable Object tree, ValueType type, ScalarParser scalars) {
    sent = null;
    if (tree == null || fitsAsItIs(tree, type)) {
      return tree;
    } else if (type.integral() && (tree instanceof Long || tree instanceof Integer)) {
      return scalars.fromLong(((Number) tree).longValue(), type);
    } else if (type.integral() && tree instanceof Leaf.Symbol symbol) {
      return scalars.fromLong(symbol.number(), type);
    } else if (tree instanceof Number || tree instanceof Leaf.Digits) {
      String digits = ValueText.format(tree);
      sent = new SentValue(digits, true);
      return scalars.fromNumber(digits, type);
    } else if (tree instanceof Map || tree instanceof List) {
      return structure(tree, type, scalars);
    }
    String text = ValueText.format(tree);
    if (type.numeric()) {
      numberCheck.accept(text, type);
    } else if (!type.scalar() && format.changeLog() && text.equals("null")) {
      return null;
    }
    sent = type.kind() == Kind.STRING ? null : new SentValue(text, false);
    return (tree instanceof Temporal ? isoTimes : scalars).fromText(text, type);
  }

  private static boolean fitsAsItIs(Object tree, ValueType type) {
    return switch (type.kind()) {
      case STRING -> tree instanceof String;
      case BOOLEAN -> tree instanceof Boolean;
      case INT -> tree instanceof Integer;
      case BIGINT -> tree instanceof Long;
      case FLOAT -> tree instanceof Float number && Float.isFinite(number);
      case DOUBLE -> tree instanceof Double number && Double.isFinite(number);
      case DECIMAL ->
          tree instanceof BigDecimal number
              && number.scale() == type.scale()
              && number.precision() <= type.precision();
      case TIMESTAMP_LTZ ->
          tree instanceof Instant time
              && time.getEpochSecond() >= 0
              && time.getEpochSecond() <= LAST_SECOND
              && type.precision() >= 3
              && time.getNano() % 1_000_000 == 0;
      default -> false;
    };
  }

  private Object structure(Object tree, ValueType type, ScalarParser scalars) {
    if (tree instanceof List<?> elements && type.kind() == Kind.ARRAY) {
      List<@Nullable Object> values = new ArrayList<>(elements.size());
      for (Object element : elements) {
        values.add(part(element, type.child(0), scalars));
      }
      return values;
    } else if (tree instanceof Map<?, ?> fields && type.kind() == Kind.MAP) {
      return map(fields, type, scalars);
    } else if (tree instanceof Map<?, ?> fields && type.kind() == Kind.ROW) {
      return row(fields, type, scalars);
    } else if (type.kind() != Kind.STRING) {
      throw BadRecord.wrongType(Trees.json(tree), "is not " + type);
    }
    return Trees.json(tree);
  }

  private Object map(Map<?, ?> fields, ValueType type, ScalarParser scalars) {
    Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      Object key = part(field.getKey(), type.child(0), scalars);
      if (key == null) {
        throw BadRecord.wrongType(String.valueOf(field.getKey()), "is not a key of " + type);
      }
      entries.put(key, part(field.getValue(), type.child(1), scalars));
    }
    return entries;
  }

  private Object row(Map<?, ?> fields, ValueType type, ScalarParser scalars) {
    List<@Nullable Object> values = new ArrayList<>(type.names().size());
    int unread = 0;
    for (Object value : fields.values()) {
      unread += value == null ? 0 : 1;
    }
    for (int i = 0; i < type.names().size(); i++) {
      Object field = Trees.field(fields, type.names().get(i));
      unread -= field == null ? 0 : 1;
      values.add(part(field, type.child(i), scalars));
    }
    skippedField |= unread > 0;
    return values;
  }

  private @Nullable Object part(@Nullable Object tree, ValueType type, ScalarParser scalars) {
    Object value = read(tree, type, scalars);
    changedInside |= sent != null && !sent.isUsualFor(value, format);
    sent = null;
    return value;
  }
}
