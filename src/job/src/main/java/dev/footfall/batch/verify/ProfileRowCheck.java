package dev.footfall.batch.verify;

import dev.footfall.event.Version;
import dev.footfall.feature.Feature;
import dev.footfall.feature.View;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.RowChange;
import dev.footfall.window.ViewWindows;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Checks one row of a view, by recomputing its features from the events at the row's own as-of
 * time. If the row does not exist, the features must equal their values over no events.
 *
 * <p>Of a keyed table, only the current rows are counted. The job never counts a version that comes
 * after a newer one, and superseded versions are removed in time, so the stored versions cannot
 * show what the job had at an earlier time.
 */
final class ProfileRowCheck implements RowCheck {
  private static final String NULL = "null";
  private static final long CAUGHT_UP_MILLIS = 60_000;

  private final AuditScope scope;
  private final AuditKey key;
  private final View view;
  private final ViewWindows windows;
  private final @Nullable Profile row;

  /** The row should reflect exactly the events before this time. */
  private final long limit;

  private final List<AggregateInput> newer = new ArrayList<>();
  private boolean anyEvent;

  /** Whether a keyed table's row has entered or left the key since the row's as-of time. */
  private boolean changedSince;

  /** Whether the key has a change that the job may or may not have applied yet. */
  private boolean inDoubt;

  private long newest;

  ProfileRowCheck(AuditScope scope, AuditKey key, ViewWindows windows, @Nullable Profile row) {
    this.scope = scope;
    this.key = key;
    this.view = scope.definitions().views().get(key.view());
    this.windows = windows;
    this.row = row;
    limit = row != null ? row.asOf() : scope.eventsCountBefore();
  }

  @Override
  public void add(byte[] evidence) {
    if (evidence.length == 0 || lacksAsOf()) {
      return;
    }
    Contribution contribution = Contribution.read(key.key(), evidence);
    if (contribution.ofRow()) {
      addVersion(contribution);
    } else if (!isEarly(contribution.since())) {
      addEvent(contribution.input());
    }
  }

  private void addVersion(Contribution version) {
    long before = scope.streaming() ? Long.MAX_VALUE : limit;
    for (long change : new long[] {version.since(), version.until()}) {
      if (change < before) {
        inDoubt |= isEarly(change);
        changedSince |= change >= limit;
        newest = Math.max(newest, change);
      }
    }
    if (version.since() < before && before <= version.until()) {
      anyEvent = true;
      windows.change(
          RowChange.of(version.input(), true, Version.ALL_TIME), Long.MAX_VALUE, Profile.NO_EVENT);
    }
  }

  private void addEvent(AggregateInput event) {
    anyEvent = true;
    if (event.time() < limit) {
      aggregate(event);
    } else if (scope.streaming()) {
      newer.add(event);
    }
  }

  @Override
  public List<Finding> finish() {
    if (lacksAsOf()) {
      return List.of(finding(ViewSchema.AS_OF, Finding.Kind.MISSING, NULL, "\"an instant\""));
    }
    long asOf = row == null ? Math.max(scope.clock(), newest + 1) : row.asOf();
    List<String> expected = texts(windows.at(key.key(), asOf));
    List<List<String>> withNewer = valuesWithNewerEvents();
    boolean justDeleted = row == null && hasJustLostItsRow(asOf);
    windows.forget(key.key());
    if (justDeleted || inDoubt) {
      return List.of();
    }
    // An absent row means the values over no events.
    List<String> stored = texts(row == null ? overNoEvents(asOf) : row);

    List<Finding> findings = new ArrayList<>();
    for (int i = 0; i < stored.size(); i++) {
      Feature feature = view.features().get(i);
      String is = stored.get(i);
      String should =
          changedSince || is.equals(expected.get(i)) ? current(withNewer, i, is) : expected.get(i);
      if (!is.equals(should) && scope.canCheck(view, feature, asOf)) {
        findings.add(finding(feature.qualifier(), kind(is), row == null ? NULL : is, should));
      }
    }
    return findings;
  }

  /**
   * Returns the values that the row may have if the job has processed the events from the row's
   * as-of time on.
   *
   * <p>The job does not rewrite a row for an event that changes no value, so a newer event is not
   * in itself a fault. The time at which the job processed that event is not recorded, so this
   * method tries three: just after the newest event, the job's clock, and now.
   */
  private List<List<String>> valuesWithNewerEvents() {
    if (newer.isEmpty() && !changedSince) {
      return List.of();
    }
    newer.forEach(this::aggregate);
    return LongStream.of(newest + 1, scope.clock(), System.currentTimeMillis())
        .map(instant -> Math.max(instant, newest + 1))
        .sorted()
        .mapToObj(instant -> texts(windows.at(key.key(), instant)))
        .toList();
  }

  /**
   * A job that keeps up is a little past the clock that it last recorded, and may have deleted the
   * row since.
   */
  private boolean hasJustLostItsRow(long asOf) {
    long now = System.currentTimeMillis();
    return scope.streaming()
        && now > asOf
        && now - scope.clock() < CAUGHT_UP_MILLIS
        && windows.at(key.key(), now).excluded();
  }

  /**
   * Returns the value to expect after the newer events: the stored value if it is one of the
   * possible values, and otherwise the first possible value.
   */
  private static String current(List<List<String>> withNewer, int feature, String stored) {
    List<String> possible = withNewer.stream().map(values -> values.get(feature)).toList();
    return possible.isEmpty() || possible.contains(stored) ? stored : possible.get(0);
  }

  /**
   * Returns whether the time of an event or a change is still in the future for the job. A
   * streaming job counts such an event only when its time arrives.
   */
  private boolean isEarly(long time) {
    return scope.streaming()
        && time >= Math.min(scope.readUntil(), System.currentTimeMillis())
        && (row == null || time >= row.asOf());
  }

  private Profile overNoEvents(long asOf) {
    Profile empty = windows.at(key.key(), asOf);
    windows.forget(key.key());
    return empty;
  }

  private void aggregate(AggregateInput event) {
    newest = Math.max(newest, event.time());
    windows.add(event, Long.MAX_VALUE);
  }

  private boolean lacksAsOf() {
    return row != null && row.asOf() == ProfileLookup.NO_AS_OF;
  }

  private Finding.Kind kind(String stored) {
    if (row == null || stored.equals(NULL)) {
      return Finding.Kind.MISSING;
    }
    return anyEvent ? Finding.Kind.MISMATCHED : Finding.Kind.EXTRA;
  }

  private Finding finding(String qualifier, Finding.Kind kind, String is, String should) {
    List<String> columns = key.columns(scope.definitions());
    return new Finding(view.name(), columns, qualifier, kind, is, should, Finding.asOfTime(row));
  }

  private List<String> texts(Profile profile) {
    return IntStream.range(0, view.features().size())
        .mapToObj(i -> text(view.features().get(i), profile.values()[i]))
        .toList();
  }

  private static String text(Feature feature, @Nullable Object value) {
    if (value instanceof ProfileLookup.DamagedCell cell) {
      return ValueJson.format(ValueType.STRING, "the bytes " + cell.bytes());
    }
    return ValueJson.format(feature.value().type(), value);
  }
}
