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
import java.util.regex.Pattern;

/**
 * Decides whether two events with the same user and time may be one event that arrived twice, for
 * example in a log file and on the topic. It compares only the fields that both could have stored,
 * because an exported file often has fewer fields than a Kafka record.
 */
public final class SameContent {
  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxNameLength(Limits.RECORD_BYTES).build())
              .build());

  private static final Pattern ISO_TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\dT[\\d:.]+Z?");

  private SameContent() {}

  /** Whether the two events have the same content. Events with different ids never match. */
  public static boolean matches(Event one, EventSchema itsSchema, StoredEvent other) {
    return matches(one, itsSchema, other, false);
  }

  /**
   * Like {@link #matches}, but compares a Kafka record with a backfilled event, whose file may lack
   * some of the record's columns.
   */
  public static boolean mayBeExportOf(Event record, EventSchema itsSchema, StoredEvent loaded) {
    return matches(record, itsSchema, loaded, true);
  }

  /**
   * Returns the times that an exported file may give an event: the exact time, and the time
   * truncated to whole seconds.
   */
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
      int index = sources.indexOf(itsSchema.sources().get(i));
      if (index >= 0
          && !name.equals(EventTable.EVENT_TIME)
          && !name.equals(EventTable.EVENT_ID)
          && (!mayLack || event.values().containsKey(other.schema().columns().get(index).name()))
          && !agree(one, name, event, other.schema().columns().get(index).name())) {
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

  /** Compares one column. NULL equals the empty string here, because CSV cannot tell them apart. */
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
      return one.equals(other)
          || (one.isValueNode() && other.isValueNode() && isRespelled(one, other));
    }
    return one.properties().stream()
        .allMatch(
            field ->
                !other.has(field.getKey()) || agree(field.getValue(), other.get(field.getKey())));
  }

  /**
   * Whether two values may differ only as a file's text differs from a typed record. A typed time
   * is stored as ISO 8601, and cannot be compared with a time in some other spelling.
   */
  private static boolean isRespelled(JsonNode one, JsonNode other) {
    if (ISO_TIME.matcher(one.asText()).matches() != ISO_TIME.matcher(other.asText()).matches()) {
      return true;
    }
    JsonNode text = one.isTextual() ? one : other;
    JsonNode typed = one.isTextual() ? other : one;
    return text.isTextual()
        && !typed.isTextual()
        && (text.asText().equalsIgnoreCase(typed.asText())
            || (typed.isNumber()
                && text.asDouble(Double.NaN) == typed.asDouble()
                && !typed.isIntegralNumber()));
  }

  private static JsonNode tree(String json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
