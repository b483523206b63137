package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Envelope;
import dev.footfall.event.Reason;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.format.tree.ByteText;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Metadata;
import dev.footfall.value.ValueText;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Converts between a keyed table's primary key and a Kafka record's key. A row has its key in its
 * value, so only a deletion needs to read Kafka's. An instance is for one thread.
 */
final class RecordKeys {
  private static final Pattern INTEGER = Pattern.compile("\"?-?\\d++\"?");

  private final EventTable table;
  private final List<ColumnReader> columns;
  private final TreeValues values;
  private final KeyFields declared;
  private @Nullable KeyFields inRegistry;

  RecordKeys(EventTable table) {
    this.table = table;
    List<ColumnReader> all = ColumnReader.of(table);
    columns = table.primaryKey().stream().map(name -> all.get(table.indexOf(name))).toList();
    values = new TreeValues(table);
    declared = new KeyFields(table);
  }

  /** Sets the key's cells that are still NULL, as far as the record's key has them. */
  void complete(Envelope envelope, @Nullable Object[] cells) {
    byte[] key = envelope.key();
    for (ColumnReader column : columns) {
      if (cells[column.index()] != null) {
        continue;
      } else if (key == null && !Metadata.isSource(column.source())) {
        throw new BadRecord(
            Reason.MISSING_VALUE,
            "the deletion does not say which row it deletes: it has no %s and no Kafka key"
                .formatted(column.source()));
      }
      Object tree =
          key == null || Metadata.isSource(column.source())
              ? Envelopes.read(envelope, column, declared)
              : field(tree(key, column), column);
      cells[column.index()] = values.readColumn(tree, column);
    }
  }

  /** Returns a Kafka key that {@link #complete} reads as these cells. */
  byte[] write(@Nullable Object[] cells) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    columns.forEach(
        it ->
            fields.put(
                Metadata.isSource(it.source()) ? it.name() : it.source(), cells[it.index()]));
    if (FormatOptions.hasAvroKey(table)) {
      return avro().write(fields);
    }
    String text = ValueText.format(Objects.requireNonNull(cells[columns.get(0).index()]));
    boolean plain = columns.size() == 1 && !table.format().debezium() && !looksLikeJson(text);
    return (plain ? text : Trees.json(fields)).getBytes(UTF_8);
  }

  private @Nullable Object tree(byte[] key, ColumnReader column) {
    String text = ByteText.of(key);
    boolean binaryNumber =
        column.type().integral()
            && (key.length == Integer.BYTES || key.length == Long.BYTES)
            && !INTEGER.matcher(text).matches()
            && key[0] != '{';
    try {
      // Kafka Connect writes a key in a header as JSON, whatever the key's own format is.
      if ((FormatOptions.hasAvroKey(table) && !looksLikeJson(text))
          || (table.format().registered() && KeyFields.isFramed(key))) {
        return avro().tree(key);
      }
      return binaryNumber
          ? (Object) new BigInteger(key).longValue()
          : looksLikeJson(KeyFields.text(key))
              ? KeyFields.fromConnect(JsonSyntax.value(key))
              : text;
    } catch (BadRecord e) {
      // A binary number may start like a schema id.
      if (binaryNumber && !FormatOptions.hasAvroKey(table)) {
        return new BigInteger(key).longValue();
      }
      throw e.in("the Kafka key");
    }
  }

  private @Nullable Object field(@Nullable Object key, ColumnReader column) {
    if (key instanceof Map<?, ?> fields) {
      Map<String, @Nullable Object> object = Trees.asObject(fields);
      String leaf = column.source().substring(column.source().lastIndexOf('.') + 1);
      return Stream.of(column.source(), column.name(), leaf)
          .flatMap(name -> Trees.find(object, name).stream())
          .findFirst()
          .orElseThrow(
              () -> new BadRecord(Reason.MISSING_VALUE, "the Kafka key has no " + column.source()))
          .getValue();
    } else if (columns.size() > 1) {
      throw new BadRecord(
          Reason.WRONG_TYPE,
          "the Kafka key must be an object with " + String.join(" and ", table.primaryKey()));
    }
    return key;
  }

  /**
   * Returns the reader of Avro keys, which share the value's registry unless they have their own.
   */
  private KeyFields avro() {
    if (inRegistry == null) {
      Map<String, String> options = new HashMap<>(table.options());
      options.put(FormatOptions.KEY_FORMAT, EventTable.Format.AVRO_CONFLUENT.identifier());
      List<EventTable.Field> fields =
          columns.stream()
              .map(
                  it ->
                      new EventTable.Field(it.name(), it.type(), Metadata.KEY_FIELD + it.source()))
              .toList();
      inRegistry = new KeyFields(table.with(table.format(), fields, options));
    }
    return inRegistry;
  }

  private static boolean looksLikeJson(String text) {
    return text.startsWith("\"") || (text.startsWith("{") && text.contains("\""));
  }
}
