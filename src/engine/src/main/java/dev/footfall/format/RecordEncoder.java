package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Excerpt;
import dev.footfall.event.Limits;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.SentValue;
import dev.footfall.format.tree.Leaf;
import dev.footfall.format.tree.TreeCodec;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Metadata;
import dev.footfall.value.ValueType;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a {@link RawRecord#textRow text row} into the record that a producer would have sent: its
 * value is in the table's format, and its metadata columns are in its envelope. An instance is for
 * one thread.
 */
public final class RecordEncoder {
  private final EventTable table;
  private final ClassLoader userCode;
  private final RecordReader reader;
  private final List<Integer> idFields;
  private final KeyFields keys;
  private @Nullable TreeCodec codec;

  public RecordEncoder(EventTable table, ClassLoader userCode) {
    this.table = table;
    this.userCode = userCode;
    reader = new RecordReader(table, false, userCode);
    idFields = EventIdFields.of(table);
    keys = new KeyFields(table);
  }

  /**
   * Encodes a row that the table accepts. Any other kind of record is returned as it is.
   *
   * @throws BadRecord if the job would not read the same values from the result
   */
  public RawRecord encode(RawRecord row) {
    byte[] text = row.value();
    if (!row.textRow() || text == null || row.fault() != null) {
      return row;
    }
    @Nullable Object[] cells = new Object[table.fields().size()];
    @Nullable SentValue[] sent = new SentValue[cells.length];
    List<RecordFormat.Part> events = reader.events(row, text);
    events.stream().limit(1).forEach(first -> first.read(cells, sent));

    boolean csv = table.format() == EventTable.Format.CSV;
    // Only a JSON array can start with a bracket, and it has no field for a metadata column.
    boolean asGiven = csv || (text[0] == '[' && !table.format().binary());
    byte[] value = asGiven ? text : value(JsonSyntax.object(text), cells, sent);
    if (value.length > Limits.RECORD_BYTES) {
      throw new BadRecord(Reason.TOO_LARGE, Limits.OVERSIZED.detail());
    }
    String names =
        csv && row.columns() == null
            ? new CsvRecordWriter(TextRows.table(table)).names()
            : row.columns();
    RawRecord record =
        new RawRecord(value, row.origin(), null)
            .withColumns(names)
            .withEnvelope(Envelopes.write(table, cells, sent, keys));
    List<RecordFormat.Part> written = reader.events(record, value);
    if (written.size() != events.size()) {
      throw new BadRecord(Reason.WRONG_TYPE, "its events would not all be read back");
    }
    for (int i = 0; i < events.size(); i++) {
      requireSameValues(i == 0 ? cells : cellsOf(events.get(i)), cellsOf(written.get(i)));
    }

    return record;
  }

  private byte[] value(
      Map<String, @Nullable Object> fields, @Nullable Object[] cells, @Nullable SentValue[] sent) {
    if (!table.format().binary()) {
      fields.keySet().removeIf(this::isOnlyMetadata);
      return Trees.json(fields).getBytes(UTF_8);
    }
    giveTypes(fields, cells, sent, column -> false);
    return codec().write(fields);
  }

  /**
   * Gives a row's fields the meaning that their columns gave them, apart from the excepted ones.
   */
  void giveTypes(
      Map<String, @Nullable Object> fields,
      @Nullable Object[] cells,
      @Nullable SentValue[] sent,
      Predicate<String> excepted) {
    // A flattened row has fields such as "item.price", which a schema would nest.
    for (String name : List.copyOf(fields.keySet())) {
      if (name.indexOf('.') > 0) {
        Trees.put(fields, name, fields.get(name));
      }
    }
    Set<String> written = new HashSet<>();
    for (int i = 0; i < sent.length; i++) {
      EventTable.Field field = table.fields().get(i);
      if (field.isMetadata() || excepted.test(field.name())) {
        continue;
      }
      if (field.type().scalar() && isLeaf(fields, field.source()) && written.add(field.source())) {
        Trees.put(fields, field.source(), parsed(cells[i], sent[i]));
      } else if (!field.type().scalar()) {
        Object cell = Trees.of(field.type(), cells[i]);
        Trees.find(fields, field.source())
            .ifPresent(it -> it.setValue(withTimes(it.getValue(), cell)));
      }
    }
  }

  TreeCodec codec() {
    if (codec == null) {
      codec = Codecs.open(table, userCode);
    }
    return codec;
  }

  /** A STRING column may hold an object's JSON text, and a schema may want the object. */
  private static boolean isLeaf(Map<String, @Nullable Object> fields, String path) {
    return Trees.find(fields, path)
        .map(Map.Entry::getValue)
        .filter(it -> !(it instanceof Map || it instanceof List))
        .isPresent();
  }

  private static @Nullable Object parsed(@Nullable Object cell, @Nullable SentValue sent) {
    return cell == null || sent == null || cell instanceof String
        ? cell
        : new Leaf.Parsed(cell, sent.text());
  }

  /** Gives the times in a structure the meaning that its column gave them, whatever their unit. */
  private static @Nullable Object withTimes(@Nullable Object tree, @Nullable Object cell) {
    if (tree instanceof Map<?, ?> fields && cell instanceof Map<?, ?> parts) {
      Trees.asObject(fields).replaceAll((name, it) -> withTimes(it, Trees.field(parts, name)));
    } else if (tree instanceof List<?> elements && cell instanceof List<?> parts) {
      List<@Nullable Object> changed = new ArrayList<>();
      for (int i = 0; i < elements.size(); i++) {
        changed.add(withTimes(elements.get(i), i < parts.size() ? parts.get(i) : null));
      }
      return changed;
    }
    return tree != null && cell instanceof Temporal ? new Leaf.Parsed(cell, tree.toString()) : tree;
  }

  private boolean isOnlyMetadata(String name) {
    String path = name.toLowerCase(Locale.ROOT) + ".";
    return table.fields().stream()
            .anyMatch(it -> it.isMetadata() && it.name().equalsIgnoreCase(name))
        && table.fields().stream()
            .noneMatch(it -> (it.source().toLowerCase(Locale.ROOT) + ".").startsWith(path));
  }

  @Nullable Object[] cellsOf(RecordFormat.Part event) {
    @Nullable Object[] cells = new Object[table.fields().size()];
    event.read(cells, new SentValue[cells.length]);
    return cells;
  }

  void requireSameValues(@Nullable Object[] cells, @Nullable Object[] again) {
    for (int i = 0; i < cells.length; i++) {
      EventTable.Field field = table.fields().get(i);
      // A schema's default, such as proto3's 0, must not give an event a user or an id.
      boolean ofId = idFields.contains(i);
      boolean invented =
          (ofId || field.name().equals(EventTable.USER_ID))
              && cells[i] == null
              && again[i] != null
              && !"".equals(again[i]);
      boolean kept =
          holds(again[i], cells[i]) || (ofId && again[i] == null && reader.isUnset(i, cells[i]));
      if (!Metadata.isPosition(field.source()) && (invented || !kept)) {
        throw new BadRecord(
                Reason.WRONG_TYPE,
                "%s would be read back as %s"
                    .formatted(shown(field.type(), cells[i]), shown(field.type(), again[i])))
            .in(field.name());
      }
    }
  }

  /** Whether a value has all of another. NULL may become a default, where a schema has no null. */
  private static boolean holds(@Nullable Object read, @Nullable Object given) {
    if (given instanceof List<?> parts && read instanceof List<?> others) {
      return parts.size() == others.size()
          && IntStream.range(0, parts.size()).allMatch(i -> holds(others.get(i), parts.get(i)));
    } else if (given instanceof Map<?, ?> parts && read instanceof Map<?, ?> others) {
      return parts.entrySet().stream()
          .allMatch(it -> holds(others.get(it.getKey()), it.getValue()));
    }
    return given == null || given.equals(read);
  }

  private static String shown(ValueType type, @Nullable Object value) {
    return Excerpt.of(Trees.json(Trees.of(type, value)), 100);
  }
}
