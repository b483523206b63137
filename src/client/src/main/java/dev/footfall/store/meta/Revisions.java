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

/** How far one pipeline's job has come in bringing one view's rows up to its definitions. */
public final class Revisions {
  /** The revision of rows whose job began with no state, and has yet to read its history. */
  public static final long UNFILLED = -1;

  private static final String GAP = "gap:";
  private static final int REPAIRS_AT_ONCE = 50_000;

  private final MetaTable meta;
  private final String rewrites;
  private final String history;
  private final String repairs;

  /** At a wall time, the rows of these key groups were all of this revision. */
  private record Rewritten(int firstGroup, int lastGroup, long revision, long at) {}

  /**
   * From which instant stored events fill a measure's whole window.
   *
   * @param fill tells one fill of the measure from another
   * @param spanned when the window's start reaches the oldest stored event; {@link Long#MAX_VALUE}
   *     for no event, or no lower time bound
   * @param intact when the window leaves behind the last event that has lapsed or lacks a column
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

  /** Says which revision all the rows of some key groups have. */
  public void reached(int firstGroup, int lastGroup, long revision) {
    meta.write(
        rewrites,
        firstGroup + "-" + lastGroup,
        new Rewritten(firstGroup, lastGroup, revision, System.currentTimeMillis()));
  }

  /**
   * Adds what one part of the event table has shown. Saying it twice does no harm.
   *
   * @param replacing whether the measure's state is built anew, so that what earlier fills found no
   *     longer holds
   */
  public void covered(String measure, long fill, long spanned, long intact, boolean replacing) {
    Stored<Coverage> before;
    Coverage after;
    do {
      before = meta.read(history, measure, Coverage.class).orElse(null);
      // Events that are added to a state can only lengthen its history.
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

  /** Forgets what earlier fills have found of these measures. */
  public void refilling(List<String> measures, long fill) {
    Set<String> known = meta.readRow(history, Coverage.class).keySet();
    measures.stream()
        .filter(known::contains)
        .forEach(measure -> covered(measure, fill, Long.MAX_VALUE, Long.MIN_VALUE, true));
  }

  /** Says, by measure, from when its window is past the records that the pipeline never read. */
  public void gaps(Map<String, Long> completeFrom) {
    Map<String, Stored<Coverage>> known = meta.readRow(history, Coverage.class);
    completeFrom.forEach(
        (measure, instant) -> {
          Stored<Coverage> before = known.get(GAP + measure);
          if (instant != (before == null ? Long.MIN_VALUE : before.value().intact())) {
            meta.write(history, GAP + measure, new Coverage(0, Long.MAX_VALUE, instant));
          }
        });
  }

  /** Asks the job to write the row of a key, as its state names it, again. */
  public void askRepair(String key) {
    meta.write(repairs, key, true);
  }

  /** Removes and returns the requests for some keys. */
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

  /** By qualifier, for those that have been, or are being, filled from stored events. */
  Map<String, Readiness> readiness(ColumnOwnership claim) {
    Map<String, Readiness> readiness = new TreeMap<>();

    long reached = reachedEverywhere();
    Map<String, Stored<Coverage>> coverage = meta.readRow(history, Coverage.class);
    claim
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

  /** Reports from other parallelisms stay on record, so each key group goes by its newest. */
  private long reachedEverywhere() {
    long[] byGroup = new long[KeyGroupAssignment.KEY_GROUPS];
    meta.readRow(rewrites, Rewritten.class).values().stream()
        .map(Stored::value)
        .sorted(Comparator.comparingLong(Rewritten::at))
        .forEach(
            report ->
                Arrays.fill(
                    byGroup, report.firstGroup(), report.lastGroup() + 1, report.revision()));
    return Arrays.stream(byGroup).min().orElseThrow();
  }
}
