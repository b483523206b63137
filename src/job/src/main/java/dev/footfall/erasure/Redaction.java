package dev.footfall.erasure;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.footfall.event.Event;
import dev.footfall.event.Limits;
import dev.footfall.event.SentValue;
import dev.footfall.event.text.Numbers;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Subscription;
import dev.footfall.schema.UserField;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Removes erased users' ids from other users' events. This is needed when two pipelines read {@code
 * user_id} from different fields of one topic. For example, an event that is stored under the
 * seller also contains the buyer's id: in a column, in a value's text as it was sent, or in the
 * undeclared fields. This class is not thread-safe.
 */
public final class Redaction {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNameLength(Limits.RECORD_BYTES)
                  .maxNumberLength(Limits.RECORD_BYTES)
                  .build())
          .build();

  /** The columns that are part of an event's row key, which are never redacted. */
  private static final Set<String> IN_KEY =
      Set.of(EventTable.USER_ID, EventTable.EVENT_TYPE, EventTable.EVENT_TIME, EventTable.EVENT_ID);

  /** An event with the erased ids removed, and the fields that contained them. */
  public record Redacted(Event event, Set<UserField> fields) {}

  private final Erasures erasures;
  private final EventSchema schema;
  private final List<UserField> fields;
  private final Set<UserField> found = new HashSet<>();
  private long time;

  /**
   * Creates a redaction for events of one schema. It ignores the fields in {@code own}, which
   * identify the event's own user.
   */
  public Redaction(Erasures erasures, EventSchema schema, Set<UserField> own) {
    this.erasures = erasures;
    this.schema = schema;
    fields =
        erasures.fields().stream()
            .filter(
                field ->
                    Subscription.overlap(field.topic(), schema.topic()) && !own.contains(field))
            .toList();
  }

  /**
   * Whether an event that already existed at this time may need redacting. This quick check is on
   * the per-event path.
   */
  public boolean appliesAt(long knownSince) {
    return knownSince < erasures.latest() && !fields.isEmpty();
  }

  /**
   * Removes the ids of the users who were erased after {@code knownSince}, a time at which the
   * event already existed. Returns empty if the event contains no such id.
   */
  public Optional<Redacted> apply(Event event, long knownSince) {
    if (!appliesAt(knownSince)) {
      return Optional.empty();
    }
    time = knownSince;
    found.clear();
    Map<String, Object> values = new LinkedHashMap<>(event.values());
    Map<String, SentValue> sent = new HashMap<>(event.sent());
    for (EventTable.Field column : schema.fields()) {
      if (!isInKey(column.name()) && overlaps(column.source())) {
        redact(column, values, sent);
      }
    }
    String undeclared = event.undeclared() == null ? null : json(event.undeclared(), "");
    return found.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Redacted(
                new Event(
                    event.user(),
                    event.type(),
                    event.time(),
                    event.id(),
                    values,
                    sent,
                    undeclared,
                    event.position(),
                    event.arrival(),
                    event.firstOffset(),
                    event.arrivalGuessed(),
                    event.version(),
                    event.joined()),
                Set.copyOf(found)));
  }

  private boolean isInKey(String column) {
    return schema.keyed()
        ? column.equals(EventTable.USER_ID) || schema.primaryKey().contains(column)
        : IN_KEY.contains(column);
  }

  private void redact(
      EventTable.Field column, Map<String, Object> values, Map<String, SentValue> sent) {
    String name = column.name();
    Object before = values.get(name);
    Object after = value(before, column.type(), column.source());
    SentValue text = sent.get(name);
    if ((before != null && after == null)
        || (text != null && isErased(column.source(), text.text()))) {
      values.remove(name);
      sent.remove(name);
      return;
    }
    if (after != null) {
      values.put(name, after);
    }
    if (text != null) {
      sent.put(name, new SentValue(json(text.text(), column.source()), text.json()));
    }
  }

  private @Nullable Object value(@Nullable Object value, ValueType type, String path) {
    if (value == null || !overlaps(path)) {
      return value;
    } else if (value instanceof Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> kept = new LinkedHashMap<>();
      map.forEach((key, part) -> kept.put(key, value(part, type.child(1), path + "." + key)));
      return kept;
    } else if (value instanceof List<?> parts) {
      List<@Nullable Object> kept = new ArrayList<>();
      for (int i = 0; i < parts.size(); i++) {
        kept.add(
            type.kind() == ValueType.Kind.ROW
                ? value(parts.get(i), type.child(i), path + "." + type.names().get(i))
                : value(parts.get(i), type.child(0), path));
      }
      return kept;
    } else if (isErased(path, ValueText.format(value))) {
      return null;
    }
    // A STRING column may contain a whole JSON object.
    return value instanceof String text ? json(text, path) : value;
  }

  /**
   * If the text is a JSON object or array, returns it with each erased id replaced by null. Any
   * other text is returned unchanged.
   */
  private String json(String text, String path) {
    if (!text.startsWith("{") && !text.startsWith("[")) {
      return text;
    }
    StringWriter copy = new StringWriter();
    boolean changed;
    try (JsonParser in = JSON.createParser(text);
        JsonGenerator out = JSON.createGenerator(copy)) {
      in.nextToken();
      changed = copy(in, out, path);
    } catch (IOException notJson) {
      return text;
    }
    return changed ? copy.toString() : text;
  }

  /** Copies one JSON value, and returns whether it replaced an id. */
  private boolean copy(JsonParser in, JsonGenerator out, String path) throws IOException {
    JsonToken token = in.currentToken();
    boolean changed = false;
    if (token.isStructStart()) {
      out.copyCurrentEvent(in);
      String inner = path;
      while (!in.nextToken().isStructEnd()) {
        if (in.currentToken() == JsonToken.FIELD_NAME) {
          inner = path.isEmpty() ? in.getText() : path + "." + in.getText();
          out.copyCurrentEvent(in);
        } else {
          changed |= copy(in, out, inner);
        }
      }
      out.copyCurrentEvent(in);
    } else if (token != JsonToken.VALUE_NULL
        && (isErased(path, in.getText())
            || (token.isNumeric() && isErased(path, Numbers.asText(in.getText()))))) {
      out.writeNull();
      changed = true;
    } else if (token.isNumeric()) {
      // Copy the number as text, so that 1.50e0 does not become 1.5.
      out.writeNumber(in.getText());
    } else {
      out.copyCurrentEvent(in);
    }
    return changed;
  }

  private boolean overlaps(String path) {
    return fields.stream().anyMatch(field -> field.overlaps(path));
  }

  private boolean isErased(String path, String text) {
    for (UserField field : fields) {
      if (field.contains(path) && time < erasures.instant(field, text)) {
        found.add(field);
        return true;
      }
    }
    return false;
  }
}
