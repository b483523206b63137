package dev.footfall.bench;

import dev.footfall.bench.baseline.HandWrittenJob;
import dev.footfall.job.FootfallJob;
import dev.footfall.pipeline.runtime.RunMode;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Measures jobs under live traffic: the highest rate that they sustain, and freshness, which is the
 * time from publishing an event until its profile row shows it.
 */
record LiveBenchmark(BenchCluster flink, Servers servers, Scale.Trials trials, BenchReport report) {
  /** Decay and checkpoints take some of the capacity that a ramp finds. */
  private static final double SHARE_OF_RAMP = 0.75;

  private static final double CONFIRMATION_STEP = 1.06;
  private static final int PASS_THROUGH_WARM_UP_EVENTS = 100_000;
  private static final Duration WARM_UP = Duration.ofSeconds(10);

  /** About what two cores sustain, in events a second. */
  private static final int USUAL_RATE = 4_000;

  private static final LiveJob.Graph FOOTFALL =
      (environment, definitions, settings) ->
          FootfallJob.build(environment, definitions, settings, RunMode.STREAMING);

  void run(Set<Part> parts, @Nullable Integer knownRate) throws InterruptedException {
    double ours =
        parts.contains(Part.SUSTAINED) || parts.contains(Part.FRESHNESS)
            ? footfall(parts, knownRate)
            : Double.POSITIVE_INFINITY;
    if (parts.contains(Part.SUSTAINED_BY_HAND)) {
      byHand(knownRate, ours);
    }
    if (parts.contains(Part.JOINED_FRESHNESS)) {
      double known = knownRate == null ? USUAL_RATE : knownRate;
      joinedFreshness((Double.isFinite(ours) ? ours : known) / 2);
    }
  }

  /** Compares two jobs that differ only in a join to a catalogue whose topic is quiet. */
  private void joinedFreshness(double rate) throws InterruptedException {
    Catalogue catalogue = servers.catalogue(Catalogue.BROWSED, Duration.ZERO);
    double unjoined = freshness("unjoined", LiveJob.month(servers, trials.history()), rate);
    double joined =
        freshness("joined", LiveJob.month(servers, trials.history()).joinedTo(catalogue), rate);
    report.figure("join_adds_to_freshness_p99_ms", joined - unjoined);
  }

  /** Returns the p99 of freshness. */
  private double freshness(String name, Feed month, double rate) throws InterruptedException {
    report.progress("Footfall, %s, at %,.0f events/s:".formatted(name, rate));
    try (LiveJob job = new LiveJob(flink, servers, month, FOOTFALL)) {
      load(job);
      // Otherwise the first of the two jobs would pay for compiling the live path.
      job.delays(rate, WARM_UP);
      LiveJob.Trial trial = job.trial(rate, trials.length(), Double.POSITIVE_INFINITY);
      report.delays(name + "_freshness", trial.delays());
      report.figure(name + "_longest_checkpoint_ms", trial.longestCheckpointMillis());
      report.checked(job.check());
      return trial.delays().percentile(0.99);
    }
  }

  /** Returns the rate that Footfall sustains. */
  private double footfall(Set<Part> parts, @Nullable Integer knownRate)
      throws InterruptedException {
    report.progress("Footfall under live traffic:");
    double rate;
    try (LiveJob job = new LiveJob(flink, servers, trials.history(), FOOTFALL)) {
      load(job);
      if (knownRate == null || parts.contains(Part.SUSTAINED)) {
        LiveJob.Trial best = search(job, knownRate == null ? guess(job) : knownRate);
        reportSustained("sustained", best);
        rate = best.rate();
      } else {
        rate = knownRate;
      }
      if (parts.contains(Part.FRESHNESS)) {
        LiveJob.Trial half = job.trial(rate / 2, trials.length(), Double.POSITIVE_INFINITY);
        report.figure("freshness_events_per_second", half.sent());
        reportFigures("freshness", half);
      }
      report.checked(job.check());
    }
    if (parts.contains(Part.FRESHNESS)) {
      passThrough(rate / 2);
    }
    return rate;
  }

  private void passThrough(double rate) throws InterruptedException {
    report.progress("The pass-through job under the same traffic:");
    try (LiveJob job =
        new LiveJob(flink, servers, PASS_THROUGH_WARM_UP_EVENTS, PassThrough::build)) {
      load(job);
      report.delays("pass_through", job.delays(rate, trials.length()));
    }
  }

  /**
   * The search starts just above Footfall's rate, unless the job's own ramp suggests less. The
   * write-through mode gets a search of its own only if it holds a higher rate.
   */
  private void byHand(@Nullable Integer knownRate, double ours) throws InterruptedException {
    LiveJob.Trial best;
    try (LiveJob job = startByHand(HandWrittenJob.Mode.BUFFERED)) {
      load(job);
      best =
          search(
              job,
              knownRate == null ? Math.min(guess(job), ours * RateSearch.FIRST_STEP) : knownRate);
      report.checked(job.check());
    }
    if (trials.bothModes()) {
      try (LiveJob job = startByHand(HandWrittenJob.Mode.WRITE_THROUGH)) {
        load(job);
        double higher = best.rate() * RateSearch.FIRST_STEP;
        if (trial(job, higher, LiveJob.SHORT_TRIAL).holds()) {
          LiveJob.Trial other = search(job, higher);
          best = other.rate() > best.rate() ? other : best;
        }
        report.checked(job.check());
      }
    }
    reportSustained("sustained_by_hand", best);
  }

  private LiveJob startByHand(HandWrittenJob.Mode mode) throws InterruptedException {
    report.progress("The hand-written job under live traffic, in the mode " + mode + ":");
    return new LiveJob(
        flink,
        servers,
        trials.history(),
        (environment, definitions, settings) ->
            HandWrittenJob.intoHbase(environment, settings, definitions, mode, false));
  }

  private void load(LiveJob job) throws InterruptedException {
    report.progress("  loaded the month at %,.0f events/s".formatted(job.loadHistory()));
  }

  private double guess(LiveJob job) throws InterruptedException {
    double ramp = job.ramp();
    report.progress("  a ramp reached %,.0f events/s".formatted(ramp));
    return ramp * SHARE_OF_RAMP;
  }

  /** Finds the highest rate that holds in a short trial, and lowers it until a full one holds. */
  private LiveJob.Trial search(LiveJob job, double guess) throws InterruptedException {
    RateSearch search = new RateSearch(guess, RateSearch.FIRST_STEP);
    LiveJob.Trial best = null;
    while (best == null || search.gap() > trials.gap()) {
      LiveJob.Trial trial = trial(job, search.next(), LiveJob.SHORT_TRIAL);
      search.record(trial.holds());
      best = trial.holds() ? trial : best;
    }
    if (trials.length().compareTo(LiveJob.SHORT_TRIAL) > 0) {
      RateSearch confirmation = new RateSearch(best.rate(), CONFIRMATION_STEP);
      do {
        best = trial(job, confirmation.next(), trials.length());
        confirmation.record(best.holds());
      } while (!best.holds());
    }
    return best;
  }

  private LiveJob.Trial trial(LiveJob job, double rate, Duration length)
      throws InterruptedException {
    LiveJob.Trial trial = job.trial(rate, length, LiveJob.LIMIT_MILLIS);
    report.progress(
        "  %,.0f events/s for %d s %s: sent %,.0f, p50 %,.0f ms, p99 %,.0f ms, decay in %.0f s"
            .formatted(
                rate,
                length.toSeconds(),
                trial.holds() ? "held" : "failed",
                trial.sent(),
                trial.delays().median(),
                trial.delays().percentile(0.99),
                trial.decaySeconds()));
    return trial;
  }

  private void reportSustained(String name, LiveJob.Trial trial) {
    long seconds = trials.length().toSeconds();
    report.rate(name, Math.round(trial.sent() * seconds), (double) seconds);
    reportFigures(name, trial);
  }

  private void reportFigures(String name, LiveJob.Trial trial) {
    report.delays(name, trial.delays());
    report.figure(name + "_decay_written_in_s", trial.decaySeconds());
    report.figure(name + "_longest_checkpoint_ms", trial.longestCheckpointMillis());
    report.figure(name + "_profile_rows_per_event", trial.perEvent().profileRows());
    report.figure(name + "_rows_per_event", trial.perEvent().rows());
    report.figure(name + "_cells_per_event", trial.perEvent().cells());
  }
}
