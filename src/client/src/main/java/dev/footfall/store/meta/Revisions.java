package dev.footfall.store.meta;

import dev.footfall.store.meta.MetaTable.Stored;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Tracks, in the meta table, how far one pipeline's job has brought one view's rows up to date with
 * its definitions. It records the revision that each range of key groups has reached, the time from
 * which each filled measure is complete, and requests to repair rows.
 */
public final class Revisions {
  /**
   * The revision of rows whose job started without state and has not read the stored events yet.
   */
  public static final long UNFILLED = -1;

  private static final String GAP = "gap:";
  private static final int REPAIRS_AT_ONCE = 50_000;

  private final MetaTable meta;
  private final String rewrites;
  private final String history;
  private final String repairs;

  /** A report that all rows of these key groups had this revision at a wall-clock time. */
  private record Rewritten(int firstGroup, int lastGroup, long revision, long at) {}

  /**
   * Says from which as-of time the stored events cover a measure's whole window.
   *
   * @param fill identifies the fill of the measure
   * @param spanned when the start of the window reaches the oldest stored event; {@link
   *     Long#MAX_VALUE} if there is no event, or the window has no lower bound
   * @param intact when the last event that has expired or lacks a column leaves the window
   */
  record Coverage(long fill, long spanned, long intact) {
    Coverage merge(Coverage later) {
      return fill == later.fill
          ? new Coverage(fill, Math.min(spanned, later.spanned), Math.max(intact, later.intact))
          : later;
    }

    long completeFrom() {
      return spanned == Long.MAX_VALUE ? intact : Math.max(spanned, intact);
    }
  }

  public Revisions(MetaTable meta, String pipeline, String view) {
    this.meta = meta;
    this.repairs = "repairs:" + view + ":" + pipeline;
    this.rewrites = "rewrites:" + view + ":" + pipeline;
    this.history = "history:" + view + ":" + pipeline;
  }

  /** Records that all the rows of a range of key groups have reached a revision. */
  public void recordRevision(int firstGroup, int lastGroup, long revision) {
    meta.write(
        rewrites,
        firstGroup + "-" + lastGroup,
        new Rewritten(firstGroup, lastGroup, revision, System.currentTimeMillis()));
  }

  /**
   * Merges the coverage that a fill has found in one part of the stored events. It is idempotent.
   *
   * @param replacing whether the fill builds the measure's state from scratch, which discards what
   *     earlier fills found
   */
  public void recordCoverage(
      String measure, long fill, long spanned, long intact, boolean replacing) {
    Stored<Coverage> before;
    Coverage after;
    do {
      before = meta.read(history, measure, Coverage.class).orElse(null);
      // Adding events to existing state can only extend the time that the state covers.
      boolean hasStart =
          replacing || (before != null && before.value().spanned() != Long.MAX_VALUE);
      Coverage part =
          new Coverage(
              replacing || before == null ? fill : before.value().fill(),
              hasStart ? spanned : Long.MAX_VALUE,
              intact);
      after = before == null ? part : before.value().merge(part);
    } while ((before == null || !after.equals(before.value()))
        && !meta.replace(history, measure, before, after));
  }

  /** Discards the coverage that earlier fills have recorded for these measures. */
  public void resetCoverage(List<String> measures, long fill) {
    Set<String> known = meta.readRow(history, Coverage.class).keySet();
    measures.stream()
        .filter(known::contains)
        .forEach(measure -> recordCoverage(measure, fill, Long.MAX_VALUE, Long.MIN_VALUE, true));
  }

  /**
   * Records, for each measure, the time from which its window no longer covers records that the
   * pipeline never read.
   */
  public void recordGaps(Map<String, Long> completeFrom) {
    Map<String, Stored<Coverage>> known = meta.readRow(history, Coverage.class);
    completeFrom.forEach(
        (measure, instant) -> {
          Stored<Coverage> before = known.get(GAP + measure);
          if (instant != (before == null ? Long.MIN_VALUE : before.value().intact())) {
            meta.write(history, GAP + measure, new Coverage(0, Long.MAX_VALUE, instant));
          }
        });
  }

  /** Asks the job to write a row again. The key is in the form that the job's state uses. */
  public void requestRepair(String key) {
    meta.write(repairs, key, true);
  }

  /** Removes and returns the repair requests whose keys match the predicate. */
  public List<String> takeRepairs(Predicate<String> wanted) {
    List<String> keys =
        meta.readRow(repairs, Boolean.class).keySet().stream()
            .filter(wanted)
            .limit(REPAIRS_AT_ONCE)
            .toList();
    if (!keys.isEmpty()) {
      meta.delete(repairs, keys);
    }
    return keys;
  }

  /**
   * Returns, by qualifier, the readiness of the features that have been or are being filled from
   * stored events.
   */
  Map<String, Readiness> readiness(ColumnOwnership owner) {
    Map<String, Readiness> readiness = new TreeMap<>();

    long reached = reachedEverywhere();
    Map<String, Stored<Coverage>> coverage = meta.readRow(history, Coverage.class);
    owner
        .meanings()
        .forEach(
            (qualifier, meaning) -> {
              long completeFrom =
                  meaning.measures().stream()
                      .flatMap(measure -> Stream.of(measure, GAP + measure))
                      .map(coverage::get)
                      .filter(Objects::nonNull)
                      .mapToLong(stored -> stored.value().completeFrom())
                      .max()
                      .orElse(Long.MIN_VALUE);
              if (meaning.revision() > 0 || reached == UNFILLED || completeFrom != Long.MIN_VALUE) {
                readiness.put(qualifier, new Readiness(reached < meaning.revision(), completeFrom));
              }
            });
    return readiness;
  }

  /**
   * Returns the lowest revision of any key group. Reports made at an earlier parallelism are still
   * stored, so each key group uses the newest report that covers it.
   */
  private long reachedEverywhere() {
    long[] byGroup = new long[KeyGroupAssignment.KEY_GROUPS];
    meta.values(rewrites, Rewritten.class).stream()
        .sorted(Comparator.comparingLong(Rewritten::at))
        .forEach(
            report ->
                Arrays.fill(
                    byGroup, report.firstGroup(), report.lastGroup() + 1, report.revision()));
    return Arrays.stream(byGroup).min().orElseThrow();
  }
}
