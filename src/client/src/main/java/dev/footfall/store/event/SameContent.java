package dev.footfall.store.event;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.event.Event;
import dev.footfall.event.Limits;
import dev.footfall.event.SentValue;
import dev.footfall.schema.EventTable;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.value.ValueText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * Says whether two events of one user and instant may be one event that came by two ways, as in a
 * log file and on the topic. Only what both could have stored is compared, since an export often
 * has fewer fields than a record.
 */
public final class SameContent {
  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxNameLength(Limits.RECORD_BYTES).build())
              .build());

  private SameContent() {}

  /** Events with different ids never match. */
  public static boolean matches(Event one, EventSchema itsSchema, StoredEvent other) {
    return matches(one, itsSchema, other, false);
  }

  /**
   * As {@link #matches}, for a record and a backfilled event, whose files may lack some of the
   * record's columns.
   */
  public static boolean mayBeExportOf(Event record, EventSchema itsSchema, StoredEvent loaded) {
    return matches(record, itsSchema, loaded, true);
  }

  /** The times that an export may give an event: its own, or that cut to whole seconds. */
  public static List<Long> exportedTimes(long time) {
    return time % 1_000 == 0 ? List.of(time) : List.of(time, time - time % 1_000);
  }

  private static boolean matches(
      Event one, EventSchema itsSchema, StoredEvent other, boolean mayLack) {
    Event event = other.event();
    if ((one.id() != null && event.id() != null && !one.id().equals(event.id()))
        || !one.type().equals(event.type())) {
      return false;
    }
    List<String> sources = other.schema().sources();
    for (int i = 0; i < itsSchema.columns().size(); i++) {
      String name = itsSchema.columns().get(i).name();
      int place = sources.indexOf(itsSchema.sources().get(i));
      if (place >= 0
          && !name.equals(EventTable.EVENT_TIME)
          && !name.equals(EventTable.EVENT_ID)
          && (!mayLack || event.values().containsKey(other.schema().columns().get(place).name()))
          && !agree(one, name, event, other.schema().columns().get(place).name())) {
        return false;
      }
    }
    String undeclared = one.undeclared();
    String others = event.undeclared();
    return undeclared == null
        || others == null
        || undeclared.equals(others)
        || agree(tree(undeclared), tree(others));
  }

  /** CSV cannot tell an empty string from NULL. */
  private static boolean agree(Event one, String itsColumn, Event other, String othersColumn) {
    Object value = one.values().getOrDefault(itsColumn, "");
    Object others = other.values().getOrDefault(othersColumn, "");
    SentValue sent = one.sent().get(itsColumn);
    SentValue othersSent = other.sent().get(othersColumn);
    return value.equals(others)
        || (sent == null ? ValueText.format(value) : sent.text())
            .equals(othersSent == null ? ValueText.format(others) : othersSent.text());
  }

  private static boolean agree(JsonNode one, JsonNode other) {
    if (!one.isObject() || !other.isObject()) {
      return one.equals(other);
    }
    return one.properties().stream()
        .allMatch(
            field ->
                !other.has(field.getKey()) || agree(field.getValue(), other.get(field.getKey())));
  }

  private static JsonNode tree(String json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
