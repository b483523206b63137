package dev.footfall.stats;

import dev.footfall.store.meta.MetaTable;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;

/**
 * Keeps one view's summaries in the meta table.
 *
 * <p>The first summary of each day is kept. So is the first of each hour, for two days, because a
 * short window at night can be compared only with another night. The cells have TTLs, so they go
 * even if the view is dropped or nothing runs.
 */
final class SummaryStore {
  private static final String BASELINES = "stats-baselines";
  private static final String DAILY = "day";
  private static final Duration HOURLY_LIFE = Duration.ofDays(2);

  private final MetaTable meta;
  private final String view;
  private final ZoneId zone;

  SummaryStore(MetaTable meta, String view, ZoneId zone) {
    this.meta = meta;
    this.view = view;
    this.zone = zone;
  }

  /** Saves the summary where there is none yet. Any number of processes may do so at once. */
  void save(Summary summary, Duration life) {
    ZonedDateTime at = Instant.ofEpochMilli(summary.sampledAt()).atZone(zone);
    String row = row(at.toLocalDate());
    // A user who may only read has no failure to report if another has saved the hour.
    if (meta.value(row, hour(at), Summary.class).isEmpty()) {
      meta.create(row, DAILY, summary, life);
      meta.create(row, hour(at), summary, ObjectUtils.min(life, HOURLY_LIFE));
    }
  }

  /**
   * Returns the summary that is nearest to a time, among those of its hour and the two beside it.
   */
  Optional<Summary> around(ZonedDateTime time) {
    long millis = time.toInstant().toEpochMilli();
    return Stream.of(time.minusHours(1), time, time.plusHours(1))
        .flatMap(at -> meta.value(row(at.toLocalDate()), hour(at), Summary.class).stream())
        .min(Comparator.comparingLong(summary -> Math.abs(summary.sampledAt() - millis)));
  }

  Optional<Summary> daily(LocalDate date) {
    return meta.value(row(date), DAILY, Summary.class);
  }

  Optional<Summary> baseline() {
    return meta.value(BASELINES, view, Summary.class);
  }

  void setBaseline(Summary summary) {
    meta.write(BASELINES, view, summary);
  }

  void dropBaseline() {
    meta.delete(BASELINES, List.of(view));
  }

  private String row(LocalDate date) {
    return "stats:" + view + ":" + date;
  }

  private static String hour(ZonedDateTime time) {
    return Integer.toString(time.getHour());
  }
}
