package dev.footfall.event.text;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Excerpt;
import dev.footfall.event.Reason;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.util.List;

/**
 * Parses the time columns other than {@code event_time}. It tries the table's event-time pattern
 * first, if there is one, and then the default formats.
 */
public final class OtherTimes implements TimeFormat {
  private final List<TimeFormat> formats;
  private final String problem;
  private final ZoneId zone;

  public OtherTimes(TimeFormat eventTimes, ZoneId zone) {
    this.zone = zone;
    // A stated epoch unit is not tried. It accepts any number, so it would misread a column that
    // uses another unit.
    boolean stated = eventTimes instanceof PatternTimes;
    formats =
        stated ? List.of(eventTimes, new DefaultTimes(zone)) : List.of(new DefaultTimes(zone));
    problem =
        " is not clearly epoch seconds, epoch milliseconds or ISO 8601"
            + (stated ? ", and does not follow '" + EventOptions.TIME_FORMAT + "'" : "")
            + "; declare the column STRING, and convert it in a computed column with TO_DATE or TO_TIMESTAMP";
  }

  @Override
  public ZoneId zone() {
    return zone;
  }

  @Override
  public Temporal parse(String text) {
    Reason reason = Reason.WRONG_TYPE;
    for (TimeFormat format : formats) {
      try {
        return format.parse(text);
      } catch (BadRecord e) {
        reason = e.rejection().reason();
      }
    }
    throw new BadRecord(reason, Excerpt.quoted(text) + problem);
  }
}
