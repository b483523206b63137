package dev.footfall.event.text;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Excerpt;
import dev.footfall.event.Reason;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.util.List;

/**
 * The times of columns other than event_time: in its stated pattern if they follow it, and
 * otherwise as usual.
 */
public final class OtherTimes implements TimeFormat {
  private final List<TimeFormat> spellings;
  private final String complaint;
  private final ZoneId zone;

  public OtherTimes(TimeFormat eventTimes, ZoneId zone) {
    this.zone = zone;
    // A stated epoch unit is not tried: it fits any number, so it would misread those in another
    // unit.
    boolean stated = eventTimes instanceof PatternTimes;
    spellings =
        stated ? List.of(eventTimes, new DefaultTimes(zone)) : List.of(new DefaultTimes(zone));
    complaint =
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
    for (TimeFormat spelling : spellings) {
      try {
        return spelling.parse(text);
      } catch (BadRecord e) {
        reason = e.rejection().reason();
      }
    }
    throw new BadRecord(reason, Excerpt.quoted(text) + complaint);
  }
}
