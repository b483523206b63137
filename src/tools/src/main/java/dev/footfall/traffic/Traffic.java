package dev.footfall.traffic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.RawRecord;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Iterator;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A shop's events as JSON records, with the fields user_id, event_type, event_time, product_id,
 * category_id and price.
 *
 * @param users the users are "1" up to this number, the most active first
 */
public record Traffic(long seed, int users, Style style) {
  private static final int LIVE_SESSIONS = 32;
  private static final int MOST_SESSIONS = 100_000;
  private static final long MILLIS_BETWEEN_CLICKS = 30_000;

  /** What the records hold beyond the events. */
  public enum Style {
    /** Nothing. */
    CLEAN,
    /** An event_id. */
    WITH_IDS,
    /** An event_id; and in 1,000 records about 5 are late, 2 are repeats and 1 is cut short. */
    FLAWED
  }

  public Traffic {
    if (users < 1) {
      throw new IllegalArgumentException("Traffic needs at least one user, not " + users);
    }
  }

  /** Exactly this many records from the span before the end; in time order, but for late ones. */
  public Iterator<RawRecord> history(long records, Duration span, Instant end) {
    if (span.toMillis() < 1) {
      throw new IllegalArgumentException("Traffic needs a positive span, not " + span);
    }
    SplittableRandom random = new SplittableRandom(seed);
    DayAndNight times =
        new DayAndNight(end.minus(span).toEpochMilli(), end.toEpochMilli(), records);
    long open = Math.min(records * MILLIS_BETWEEN_CLICKS / span.toMillis(), records / 100);
    Shoppers shoppers = new Shoppers(random, users, (int) Math.min(MOST_SESSIONS, open + 1));
    Tracker tracker = new Tracker(style, random, shoppers, () -> times.next(random.nextDouble()));
    return Stream.generate(tracker::next).limit(records).iterator();
  }

  /** Endless records, each stamped when it is asked for. The caller sets the pace. */
  public Iterator<RawRecord> live(Clock clock) {
    SplittableRandom random = new SplittableRandom(~seed);
    Shoppers shoppers = new Shoppers(random, users, LIVE_SESSIONS);
    return Stream.generate(new Tracker(style, random, shoppers, clock::millis)::next).iterator();
  }

  /** Writes actions as a shop's tracker would, mishaps included. */
  private static final class Tracker {
    private static final int MOST_LATE_MILLIS = 600_000;

    private final Style style;
    private final SplittableRandom random;
    private final Shoppers shoppers;
    private final LongSupplier times;
    private byte @Nullable [] previous;
    private long count;

    Tracker(Style style, SplittableRandom random, Shoppers shoppers, LongSupplier times) {
      this.style = style;
      this.random = random;
      this.shoppers = shoppers;
      this.times = times;
    }

    RawRecord next() {
      long time = times.getAsLong();
      int perMille = style == Style.FLAWED ? random.nextInt(1000) : Integer.MAX_VALUE;
      if (perMille < 2 && previous != null) {
        return RawRecord.of(previous);
      }
      boolean late = perMille >= 3 && perMille < 8;
      byte[] json = json(shoppers.next(), late ? time - random.nextInt(MOST_LATE_MILLIS) : time);
      if (perMille == 2) {
        return RawRecord.of(Arrays.copyOf(json, json.length / 2));
      }
      previous = json;
      return RawRecord.of(json);
    }

    /** Every value is a number or a fixed word, so nothing needs escaping. */
    private byte[] json(Shoppers.Action action, long time) {
      StringBuilder json = new StringBuilder(192).append('{');
      if (style != Style.CLEAN) {
        // The time keeps ids apart when one seed is run twice.
        json.append("\"event_id\":\"").append(Long.toString(time, Character.MAX_RADIX));
        json.append('-').append(++count).append("\",");
      }
      json.append("\"user_id\":\"").append(action.user());
      json.append("\",\"event_type\":\"").append(action.type());
      json.append("\",\"event_time\":").append(time);
      json.append(",\"product_id\":\"p").append(action.product());
      json.append("\",\"category_id\":\"c").append(action.category());
      json.append("\",\"price\":").append(action.cents() / 100).append('.');
      json.append(action.cents() / 10 % 10).append(action.cents() % 10).append('}');
      return json.toString().getBytes(UTF_8);
    }
  }
}
