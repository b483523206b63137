package dev.footfall.format.tree;

import dev.footfall.event.BadRecord;
import dev.footfall.event.text.DefaultTimes;
import dev.footfall.event.text.NumberSyntax;
import dev.footfall.event.text.Numbers;
import dev.footfall.event.text.ScalarParser;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Converts the values of a tree to the types that a schema asks for, by the rules with which JSON
 * is read. Every method throws {@link BadRecord} for a value that does not fit.
 */
public final class Coercion {
  /** The type in which any time is kept in full. */
  public static final ValueType INSTANT = ValueType.of(ValueType.Kind.TIMESTAMP_LTZ, 9, 0);

  private final ScalarParser scalars;
  private final boolean keepsNumbers;

  public Coercion(ZoneId zone) {
    this(zone, false);
  }

  private Coercion(ZoneId zone, boolean keepsNumbers) {
    this.keepsNumbers = keepsNumbers;
    scalars = new ScalarParser(NumberSyntax.UNSTATED, new DefaultTimes(zone), zone);
  }

  /** Returns a coercion that leaves any number as it is where a DOUBLE is asked for. */
  public static Coercion keepingNumbers(ZoneId zone) {
    return new Coercion(zone, true);
  }

  /** Returns the SQL value of a tree. */
  public @Nullable Object value(ValueType type, @Nullable Object tree) {
    if (tree == null || (tree instanceof Number number && Double.isNaN(number.doubleValue()))) {
      return null;
    } else if (type.scalar()) {
      return scalar(type, tree);
    } else if (type.kind() == ValueType.Kind.MAP) {
      Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
      object(tree)
          .forEach(
              (key, part) -> entries.put(value(type.child(0), key), value(type.child(1), part)));
      return entries;
    }
    List<@Nullable Object> parts = new ArrayList<>();
    if (type.kind() == ValueType.Kind.ARRAY) {
      array(tree).forEach(element -> parts.add(value(type.child(0), element)));
    }
    for (int i = 0; i < type.names().size(); i++) {
      parts.add(value(type.child(i), Trees.field(object(tree), type.names().get(i))));
    }
    return parts;
  }

  /** Returns a scalar that must not be NULL. */
  public Object required(ValueType type, Object tree) {
    Object value = value(type, tree);
    if (value == null) {
      throw BadRecord.wrongType(text(tree), "is not " + type);
    }
    return value;
  }

  public static String text(Object tree) {
    if (tree instanceof Map || tree instanceof List) {
      return Trees.json(tree);
    }
    String text = ValueText.format(tree);
    return tree instanceof Number || tree instanceof Leaf.Digits ? Numbers.asText(text) : text;
  }

  public static Map<String, @Nullable Object> object(Object tree) {
    if (tree instanceof Map<?, ?> fields) {
      return Trees.asObject(fields);
    }
    throw BadRecord.wrongType(text(tree), "is not an object");
  }

  public static List<?> array(Object tree) {
    if (tree instanceof List<?> elements) {
      return elements;
    }
    throw BadRecord.wrongType(text(tree), "is not an array");
  }

  private @Nullable Object scalar(ValueType type, Object tree) {
    if (type.kind() == ValueType.Kind.STRING) {
      return text(tree);
    } else if (isOf(type, tree)) {
      return tree;
    } else if (tree instanceof Leaf.Parsed parsed) {
      return scalar(type, type.numeric() ? asNumber(parsed) : parsed.value());
    }
    return tree instanceof Number || tree instanceof Leaf.Digits
        ? scalars.fromNumber(ValueText.format(tree), type)
        : scalars.fromText(text(tree), type);
  }

  /** Such a value skips the rules of text, which have no infinity and no year after 9999. */
  private boolean isOf(ValueType type, Object tree) {
    return switch (type.kind()) {
      case INT -> tree instanceof Integer;
      case BIGINT -> tree instanceof Long;
      case FLOAT -> tree instanceof Float;
      case DOUBLE -> keepsNumbers ? tree instanceof Number : tree instanceof Double;
      case DATE -> tree instanceof LocalDate;
      case TIMESTAMP -> tree instanceof LocalDateTime;
      case TIMESTAMP_LTZ -> tree instanceof Instant;
      default -> false;
    };
  }

  /** A time that goes into a plain number keeps the unit that it came in, or else takes millis. */
  private static Object asNumber(Leaf.Parsed parsed) {
    if (parsed.value() instanceof Temporal && parsed.text().matches("[\\d.]+")) {
      return new Leaf.Digits(parsed.text());
    } else if (parsed.value() instanceof Instant time) {
      return time.toEpochMilli();
    }
    return parsed.value() instanceof Boolean flag ? (Object) (flag ? 1 : 0) : parsed.value();
  }
}
