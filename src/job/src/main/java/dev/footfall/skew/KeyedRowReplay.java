package dev.footfall.skew;

import dev.footfall.event.EventRow;
import dev.footfall.history.PastEvent;
import dev.footfall.schema.EventTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Judges the reads of one key of a keyed table against its versions. */
final class KeyedRowReplay {
  /** A backfill's rows are served once it has finished, but only its start is recorded. */
  private static final long LOAD_MILLIS = 3_600_000;

  /** A version, whose cells are null if the key then has no row. */
  @SuppressWarnings("ArrayRecordComponent")
  record Version(long time, Arrival arrival, @Nullable Object @Nullable [] cells) {
    static Version of(PastEvent stored) {
      EventRow row = stored.row();
      return new Version(
          stored.time(),
          Arrival.of(stored).settledLaterBy(stored.stream().backfilled() ? LOAD_MILLIS : 0),
          row == null || stored.stored().isDeletion() ? null : row.cells());
    }

    @Nullable Object value(int cell) {
      return cells == null ? null : cells[cell];
    }
  }

  private static final Version BEFORE_ALL =
      new Version(Long.MIN_VALUE, new Arrival(0, Long.MIN_VALUE, Long.MIN_VALUE), null);

  private final EventTable table;
  private final List<Version> versions;

  /** Takes the key's versions, newest first. */
  KeyedRowReplay(EventTable table, List<Version> newestFirst) {
    this.table = table;
    versions = new ArrayList<>(newestFirst);
    versions.add(BEFORE_ALL);
  }

  /** Gives each column a verdict. If there is an excuse, no difference is judged. */
  void judge(Read read, @Nullable Doubt excuse) {
    Version current =
        versions.stream().filter(each -> each.time() < read.times.now()).findFirst().orElseThrow();
    for (int column = 0; column < read.verdicts.length; column++) {
      int cell = table.indexOf(read.input.columns().get(column).name());
      if (read.expect(column, current.value(cell), false)) {
        read.verdicts[column] =
            excuse != null ? new Verdict.Unjudged(excuse) : explain(read, column, cell);
      }
    }
  }

  /** The served value is stale if it is that of the last confirmed version, or of a newer one. */
  private Verdict explain(Read read, int column, int cell) {
    long outOfDateSince = read.times.now();
    for (Version version : versions) {
      long knownAt = read.times.missedSince(Math.max(version.time(), version.arrival().earliest()));
      if (version.arrival().earliest() <= read.times.latest()
          && read.isServed(column, version.value(cell), false)) {
        return new Verdict.Stale(read.times.now() - outOfDateSince);
      } else if (version.arrival().settled() < read.times.confirmedBefore()) {
        break;
      }
      outOfDateSince = Math.min(outOfDateSince, knownAt);
    }
    return Verdict.WRONG;
  }
}
