package dev.footfall.event;

import dev.footfall.schema.EventTable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A decoded record, in the form that expressions read.
 *
 * @param cells the table's fields and then its computed columns. The cells of its joins come later.
 *     The array is not copied.
 * @param sent the original text of each field, or null where the value is sure to reproduce it
 * @param undeclared the record's other JSON fields as one JSON object, if any are kept
 * @param version null unless the table is keyed
 */
@SuppressWarnings("ArrayRecordComponent") // Expressions are evaluated over the array itself.
public record EventRow(
    @Nullable Object[] cells,
    @Nullable SentValue[] sent,
    String user,
    String type,
    long time,
    @Nullable String id,
    @Nullable String undeclared,
    @Nullable Version version)
    implements Decoded {
  private static final SentValue[] NO_TEXTS = {};

  /** Creates the row of an event. */
  public EventRow(
      @Nullable Object[] cells,
      @Nullable SentValue[] sent,
      String user,
      String type,
      long time,
      @Nullable String id,
      @Nullable String undeclared) {
    this(cells, sent, user, type, time, id, undeclared, null);
  }

  /** Returns the row without its original texts and undeclared fields. */
  public EventRow declaredOnly() {
    return new EventRow(cells, NO_TEXTS, user, type, time, id, null, version);
  }

  /** Converts this row of the table to the form that is stored. */
  public Event toEvent(EventTable table, Position position, long arrival) {
    Map<String, Object> values = new LinkedHashMap<>();
    for (int i = 0; i < table.fields().size(); i++) {
      Object cell = cells[i];
      if (cell != null) {
        values.put(table.fields().get(i).name(), cell);
      }
    }
    return new Event(
        user,
        type,
        time,
        id,
        values,
        changedByParsing(table),
        undeclared,
        position,
        arrival,
        position.offset(),
        false,
        version,
        Map.of());
  }

  /**
   * Returns the original texts that the values cannot reproduce, by column name. This is the
   * per-event path.
   */
  public Map<String, SentValue> changedByParsing(EventTable table) {
    Map<String, SentValue> changed = Map.of();
    for (int i = 0; i < sent.length; i++) {
      SentValue text = sent[i];
      if (text != null && !text.isUsualFor(cells[i], table.format())) {
        changed = changed.isEmpty() ? new HashMap<>(4) : changed;
        changed.put(table.fields().get(i).name(), text);
      }
    }
    return changed;
  }
}
