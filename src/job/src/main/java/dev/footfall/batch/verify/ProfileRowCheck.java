package dev.footfall.batch.verify;

import dev.footfall.feature.Feature;
import dev.footfall.feature.View;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.ViewWindows;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Whether a view's row, or its absence, is what the events give. */
final class ProfileRowCheck implements RowCheck {
  private static final String NULL = "null";

  private final AuditScope scope;
  private final AuditKey subject;
  private final View view;
  private final ViewWindows windows;
  private final @Nullable Profile row;

  /** The events before this instant are the ones that the row claims to hold. */
  private final long limit;

  private final List<AggregateInput> newer = new ArrayList<>();
  private boolean anyEvent;
  private long newest;

  ProfileRowCheck(AuditScope scope, AuditKey subject, ViewWindows windows, @Nullable Profile row) {
    this.scope = scope;
    this.subject = subject;
    this.view = scope.definitions().views().get(subject.view());
    this.windows = windows;
    this.row = row;
    limit = row != null ? row.asOf() : scope.eventsCountBefore();
  }

  @Override
  public void hear(byte[] evidence) {
    if (evidence.length == 0 || lacksInstant()) {
      return;
    }
    AggregateInput event = AggregateInput.read(subject.key(), ByteReader.of(evidence));
    if (isEarly(event)) {
      return;
    }
    anyEvent = true;
    if (event.time() < limit) {
      add(event);
    } else if (scope.streaming()) {
      newer.add(event);
    }
  }

  @Override
  public List<Finding> close() {
    if (lacksInstant()) {
      return List.of(finding(ViewSchema.AS_OF, Finding.Kind.MISSING, NULL, "\"an instant\""));
    }
    long asOf = row == null ? Math.max(scope.clock(), newest + 1) : row.asOf();
    List<String> expected = texts(windows.at(subject.key(), asOf));
    List<List<String>> since = valuesWithNewerEvents();
    windows.forget(subject.key());
    // An absent row means the values over no events.
    List<String> stored = texts(row == null ? overNoEvents(asOf) : row);

    List<Finding> findings = new ArrayList<>();
    for (int i = 0; i < stored.size(); i++) {
      Feature feature = view.features().get(i);
      String is = stored.get(i);
      String should = is.equals(expected.get(i)) ? current(since, i, is) : expected.get(i);
      if (!is.equals(should) && scope.vouchesFor(view, feature, asOf)) {
        findings.add(finding(feature.qualifier(), kind(is), row == null ? NULL : is, should));
      }
    }
    return findings;
  }

  /**
   * An event that changes no value leaves the row's instant behind, so a newer event is no fault in
   * itself. The job met it at an instant that is not on record: just after it, near the clock, or
   * at the latest now. These are the values at each.
   */
  private List<List<String>> valuesWithNewerEvents() {
    if (newer.isEmpty()) {
      return List.of();
    }
    newer.forEach(this::add);
    return LongStream.of(newest + 1, scope.clock(), System.currentTimeMillis())
        .map(instant -> Math.max(instant, newest + 1))
        .sorted()
        .mapToObj(instant -> texts(windows.at(subject.key(), instant)))
        .toList();
  }

  /** The stored value, unless the job cannot have had it once it had met the newer events. */
  private static String current(List<List<String>> since, int feature, String stored) {
    List<String> possible = since.stream().map(values -> values.get(feature)).toList();
    return possible.isEmpty() || possible.contains(stored) ? stored : possible.get(0);
  }

  /** A streaming job counts an event that is dated ahead only when its time comes. */
  private boolean isEarly(AggregateInput event) {
    return scope.streaming()
        && event.time() >= Math.min(scope.readUntil(), System.currentTimeMillis())
        && (row == null || event.time() >= row.asOf());
  }

  private Profile overNoEvents(long asOf) {
    Profile empty = windows.at(subject.key(), asOf);
    windows.forget(subject.key());
    return empty;
  }

  private void add(AggregateInput event) {
    newest = Math.max(newest, event.time());
    windows.add(event, Long.MAX_VALUE);
  }

  private boolean lacksInstant() {
    return row != null && row.asOf() == ProfileLookup.NO_INSTANT;
  }

  private Finding.Kind kind(String stored) {
    if (row == null || stored.equals(NULL)) {
      return Finding.Kind.MISSING;
    }
    return anyEvent ? Finding.Kind.MISMATCHED : Finding.Kind.EXTRA;
  }

  private Finding finding(String qualifier, Finding.Kind kind, String is, String should) {
    List<String> key = subject.columns(scope.definitions());
    return new Finding(view.name(), key, qualifier, kind, is, should, Finding.instantOf(row));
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
