package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Envelope;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.SentValue;
import dev.footfall.format.tree.Coercion;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Metadata;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the physical columns of a table's records, from their values and from their metadata. A
 * binary format is opened at its first record, so stored events and files can be read where its
 * classes are missing. An instance is for one thread. This is the per-event path.
 */
final class RecordReader {
  private final EventTable table;
  private final boolean keepUndeclared;
  private final ClassLoader userCode;
  private final boolean textRowsDiffer;

  /** The index of each column that is read from the value. */
  private final int[] inValue;

  private final List<ColumnReader> metadata;
  private final List<Integer> idFields;
  private final KeyFields keys;
  private final TreeValues values;
  private final CharsetDecoder strictUtf8 = UTF_8.newDecoder();
  private @Nullable RecordFormat ofValues;
  private @Nullable RecordFormat ofTextRows;

  RecordReader(EventTable table, boolean keepUndeclared, ClassLoader userCode) {
    this.table = table;
    this.keepUndeclared = keepUndeclared && table.format().hasUndeclared();
    this.userCode = userCode;
    textRowsDiffer = TextRows.differ(table);
    inValue =
        IntStream.range(0, table.fields().size())
            .filter(i -> !table.fields().get(i).isMetadata())
            .toArray();
    metadata =
        ColumnReader.of(table).stream().filter(it -> Metadata.isSource(it.source())).toList();
    idFields = EventIdFields.of(table);
    keys = new KeyFields(table);
    values = new TreeValues(table);
  }

  /** Like {@link RecordFormat#split}, for any bytes. */
  List<RecordFormat.Part> events(RawRecord record, byte[] value) {
    List<RecordFormat.Part> parts = formatOf(record, value).split(record, value);
    if (metadata.isEmpty() && !table.format().binary()) {
      return parts;
    }
    List<RecordFormat.Part> completed = new ArrayList<>(parts.size());
    for (RecordFormat.Part part : parts) {
      completed.add(
          RecordFormat.Part.of(
              part.change(),
              (cells, sent) -> {
                String undeclared = part.read(cells, sent);
                complete(record, cells, sent);
                return undeclared;
              }));
    }
    return completed;
  }

  private RecordFormat formatOf(RawRecord record, byte[] value) {
    if ((record.textRow() || !table.format().binary()) && !isUtf8(value)) {
      throw new BadRecord(Reason.MALFORMED, "the text is not UTF-8; save or send it as UTF-8");
    } else if (record.textRow() && textRowsDiffer) {
      if (ofTextRows == null) {
        ofTextRows = open(TextRows.table(table));
      }
      return ofTextRows;
    }
    if (ofValues == null) {
      ofValues =
          open(
              table.with(
                  table.format(),
                  table.fields().stream().filter(it -> !it.isMetadata()).toList(),
                  table.options()));
    }
    return ofValues;
  }

  private void complete(RawRecord record, @Nullable Object[] cells, @Nullable SentValue[] sent) {
    if (record.textRow() && textRowsDiffer) {
      completeTextRow(cells, sent);
      return;
    } else if (!metadata.isEmpty()) {
      addMetadata(record.envelope(), cells, sent);
    }
    if (table.format().binary()) {
      clearUnsetId(cells, sent);
    }
  }

  /** Whether a value is what a column reads if the last record's producer did not set its field. */
  boolean isUnset(int column, @Nullable Object value) {
    String unset = ofValues == null ? null : ofValues.unset(table.fields().get(column).source());
    return value == null || (unset != null && unset.equals(Coercion.text(value)));
  }

  /** A default is no id. It would make duplicates of all the events that have none. */
  private void clearUnsetId(@Nullable Object[] cells, @Nullable SentValue[] sent) {
    for (int column : idFields) {
      if (!isUnset(column, cells[column])) {
        return;
      }
    }
    for (int column : idFields) {
      cells[column] = null;
      sent[column] = null;
    }
  }

  private void addMetadata(
      Envelope envelope, @Nullable Object[] cells, @Nullable SentValue[] sent) {
    // The format has filled the first cells, as if the table had no other columns.
    for (int i = inValue.length - 1; i >= 0; i--) {
      cells[inValue[i]] = cells[i];
      sent[inValue[i]] = sent[i];
    }
    for (ColumnReader column : metadata) {
      cells[column.index()] = values.readColumn(Envelopes.read(envelope, column, keys), column);
      sent[column.index()] = values.skippedField() ? null : values.sent();
    }
  }

  private void completeTextRow(@Nullable Object[] cells, @Nullable SentValue[] sent) {
    for (int i = 0; i < sent.length; i++) {
      if (cells[i] == null && table.fields().get(i).source().equals(Metadata.TOPIC)) {
        cells[i] = table.subscription().names().stream().findFirst().orElse(null);
      } else if (table.format().binary() && sent[i] == null && cells[i] instanceof Instant time) {
        // JSON takes epoch milliseconds for granted, and a binary format does not.
        sent[i] = SentValue.usual(time, EventTable.Format.JSON);
      }
    }
  }

  private RecordFormat open(EventTable read) {
    return switch (read.format()) {
      case JSON -> new JsonFormat(read, keepUndeclared);
      case CSV -> new CsvFormat(ColumnReader.of(read), read);
      case DEBEZIUM_JSON -> new DebeziumFormat(read, null, keepUndeclared);
      case DEBEZIUM_AVRO_CONFLUENT ->
          new DebeziumFormat(read, Codecs.open(read, userCode), keepUndeclared);
      case CANAL_JSON -> new CanalFormat(read, keepUndeclared);
      default -> new TreeFormat(Codecs.open(read, userCode), read, keepUndeclared);
    };
  }

  private boolean isUtf8(byte[] value) {
    int highBits = 0;
    for (byte b : value) {
      highBits |= b;
    }
    if (highBits >= 0) {
      return true;
    }
    try {
      strictUtf8.decode(ByteBuffer.wrap(value));
      return true;
    } catch (CharacterCodingException e) {
      return false;
    }
  }
}
