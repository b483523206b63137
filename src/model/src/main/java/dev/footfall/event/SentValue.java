package dev.footfall.event;

import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueText;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A value as its record had it. It is stored where the typed value has lost something, such as the
 * zero of {@code 01234} in an INT, so that the event can be read again under another type or
 * option.
 *
 * @param json whether the text is a JSON number, array or object, and not the content of a JSON
 *     string or a CSV cell
 */
public record SentValue(String text, boolean json) {
  /** How a scalar is taken to have been sent when no text is stored with it. */
  public static SentValue usual(Object value, EventTable.Format format) {
    boolean json = format == EventTable.Format.JSON;
    return value instanceof Instant time
        ? new SentValue(Long.toString(time.toEpochMilli()), json)
        : new SentValue(ValueText.format(value), json && value instanceof Number);
  }

  /** Whether the typed value is enough to give this text back. */
  public boolean isUsualFor(@Nullable Object value, EventTable.Format format) {
    return value != null
        && !(value instanceof List || value instanceof Map)
        && equals(usual(value, format));
  }
}
