package dev.footfall.event;

import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueText;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The original text of a value, as the producer sent it. It is stored when the typed value has lost
 * something, such as the leading zero of {@code 01234} in an INT. The event can then be parsed
 * again after the column's type or the table's options change.
 *
 * @param json whether the text is a JSON number, array or object, rather than the content of a JSON
 *     string or a CSV cell
 */
public record SentValue(String text, boolean json) {
  /** Returns the original text that is assumed for a scalar when none is stored with it. */
  public static SentValue usual(Object value, EventTable.Format format) {
    boolean json = format != EventTable.Format.CSV;
    // A binary format's times are typed, and their text is ISO 8601.
    return value instanceof Instant time && !format.binary()
        ? new SentValue(Long.toString(time.toEpochMilli()), json)
        : new SentValue(ValueText.format(value), json && value instanceof Number);
  }

  /** Whether the typed value reproduces this text, so that the text need not be stored. */
  public boolean isUsualFor(@Nullable Object value, EventTable.Format format) {
    return value != null
        && !(value instanceof List || value instanceof Map)
        && equals(usual(value, format));
  }
}
