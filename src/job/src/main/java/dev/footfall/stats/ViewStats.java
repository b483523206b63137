package dev.footfall.stats;

import dev.footfall.FootfallException;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.file.InputTable;
import dev.footfall.file.Location;
import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ViewSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The statistics of one stored view at one time: its sample, and the baselines that it can have.
 */
public final class ViewStats {
  private static final Duration TIMEOUT = Duration.ofSeconds(20);

  /** A baseline may itself be from about an hour earlier or later in its day. */
  private static final Duration LONGEST_LAG = Duration.ofHours(1);

  private final Store store;
  private final ViewSnapshot snapshot;
  private final Subject subject;
  private final SummaryStore summaries;
  private final ZonedDateTime now;

  /**
   * A sample's report, and what may be saved of it.
   *
   * @param summary null if the sample is not good enough to be a baseline
   */
  public record Outcome(ViewReport report, @Nullable Summary summary) {}

  public ViewStats(Store store, ViewSchema view, Instant now) {
    this.store = store;
    this.now = now.atZone(store.catalog().zone());
    snapshot = store.snapshot(view);
    subject =
        new Subject(
            snapshot.schema(),
            snapshot.userColumn(),
            snapshot.schema().features().stream()
                .map(Column::name)
                .collect(Collectors.toMap(qualifier -> qualifier, snapshot::fingerprint)),
            snapshot.readiness().entrySet().stream()
                .filter(each -> each.getValue().filling())
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet()),
            behind(store.catalog(), snapshot, now),
            this.now.getZone());
    summaries = new SummaryStore(store.meta(), view.name(), subject.zone());
  }

  /** A pipeline that was loaded from files has no heartbeats, and no topic to be behind. */
  private static Set<String> behind(StoredCatalog catalog, ViewSnapshot snapshot, Instant now) {
    long oldest = now.minus(LONGEST_LAG).toEpochMilli();
    Map<String, Set<String>> byPipeline =
        snapshot.schema().features().stream()
            .map(Column::name)
            .filter(qualifier -> snapshot.currentAt(qualifier) < oldest)
            .collect(Collectors.groupingBy(snapshot::owner, Collectors.toSet()));
    byPipeline.keySet().removeIf(pipeline -> catalog.heartbeats(pipeline).isEmpty());
    return byPipeline.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
  }

  /** Samples the view's table, without using HBase's block cache. */
  public Outcome sample(@Nullable Summary baseline) {
    ProfileLookup table = store.lookup(snapshot, subject.view(), TIMEOUT);
    RowSample sample =
        TableSampler.sample(subject, table::find, rows(), now.toInstant(), new SplittableRandom());
    Summary summary = Summary.of(sample, null);
    double threshold = store.settings().get(StatsSettings.PSI_THRESHOLD);
    return new Outcome(
        ViewReport.of(sample, summary, baseline, threshold),
        summary.asBaseline(sample).orElse(null));
  }

  /** Saves a summary, unless its hour has one or the settings keep none. */
  public void save(Summary summary) {
    int days = store.settings().get(StatsSettings.DAYS);
    if (days > 0) {
      summaries.save(summary, Duration.ofDays(days));
    }
  }

  /** Returns the saved baseline, or else the summary from about this time yesterday. */
  public Optional<Summary> usualBaseline() {
    return summaries.baseline().or(() -> summaries.around(now.minusDays(1)));
  }

  public LocalDate today() {
    return now.toLocalDate();
  }

  /** Returns a day's summary from about this time of day, or else its first. */
  public Optional<Summary> summaryOf(LocalDate date) {
    return summaries.around(now.with(date)).or(() -> summaries.daily(date));
  }

  /** Summarizes a training set, whose features are taken to have their present definitions. */
  public Summary summaryOf(Location file, CsvOptions options, Consumer<String> warnings) {
    RowSample sample =
        new FileSampler(subject, InputTable.open(file, options), now.toInstant(), warnings)
            .sample(rows());
    if (sample.rows().size() < Drift.FEWEST_CLUSTERS) {
      throw new FootfallException(
          "%s has %d different keys, and a baseline needs at least %d."
              .formatted(file, sample.rows().size(), Drift.FEWEST_CLUSTERS));
    }
    return Summary.of(sample, FilenameUtils.getName(StringUtils.stripEnd(file.toString(), "/")));
  }

  /** Makes a summary the usual baseline, until it is replaced or dropped. */
  public void setBaseline(Summary summary) {
    summaries.setBaseline(summary);
  }

  public void dropBaseline() {
    summaries.dropBaseline();
  }

  private int rows() {
    return store.settings().get(StatsSettings.ROWS);
  }
}
