package dev.footfall.skew;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks for a state of the job that gives one served value. A state has every change that the
 * heartbeat had confirmed, and a first part of each lane of the changes that were in flight.
 *
 * <p>Usually the state's instant is the row's as-of time, and it has only changes from before that.
 * But the job does not rewrite a row whose values stay the same, and a missing row has no as-of
 * time. If a later change was confirmed, or there is no row, the instant is therefore open too.
 *
 * <p>The likely states are tried first. If there are too many to try all, the value is wrong only
 * if it is outside a range that holds for all of them.
 */
final class StateSearch {
  /** How many values may be computed to rule out every state. */
  private static final int MAX_VALUES = 2_048;

  /** The numbers of newest changes whose every combination is tried, in turn. */
  private static final int[] TAILS = {0, 2, 4, 7};

  /** How many changes the job, or one of its partitions, is tried as being behind. */
  private static final int MAX_BEHIND = 200;

  private static final int MAX_EDGES = 500;
  private static final long STALENESS_PRECISION = 50;

  private final Read read;
  private final Read.Times times;
  private final int column;
  private final CheckedFeature feature;
  private final ReplayedKey state;
  private final List<Change> confirmed = new ArrayList<>();

  /** The unconfirmed changes, in the order in which they became known. */
  private final List<Change> unconfirmed = new ArrayList<>();

  /** Those of them that the state can have. */
  private final List<Change> inFlight;

  /** The later instants at which the value can have changed. Empty if the instant is known. */
  private final NavigableSet<Long> instants = new TreeSet<>();

  /** The changes in flight that the state has at the moment. */
  private final Set<Change> applied = Collections.newSetFromMap(new IdentityHashMap<>());

  /**
   * Prepares the search.
   *
   * @param state has some of the confirmed changes
   * @param open by time, the changes that the state lacks
   */
  StateSearch(
      Read read,
      int column,
      CheckedFeature feature,
      ReplayedKey state,
      List<Change> open,
      List<Change> all) {
    this.read = read;
    this.column = column;
    this.feature = feature;
    this.state = state;
    times = read.times;
    for (Change change : open) {
      if (change.knownAt() <= times.latest()
          && feature.isAffectedBy(change, times.earliest(), times.latest())) {
        (change.isConfirmed(times) ? confirmed : unconfirmed).add(change);
      }
    }
    unconfirmed.sort(Change.AS_KNOWN);
    if (times.hasRow() && confirmed.stream().allMatch(this::isBeforeRow)) {
      inFlight = unconfirmed.stream().filter(this::isBeforeRow).toList();
    } else {
      inFlight = unconfirmed;
      // The edges leave out the time bounds above an inner grouping.
      instants.addAll(List.of(times.now(), times.latest()));
      all.stream()
          .flatMapToLong(feature::edges)
          .filter(edge -> times.earliest() < edge && edge <= times.latest())
          .forEach(instants::add);
    }
  }

  Verdict verdict() {
    return state.trial(
        () -> {
          state.apply(confirmed);
          return search();
        });
  }

  private Verdict search() {
    for (int tail : TAILS) {
      int head = Math.max(0, inFlight.size() - tail);
      Verdict found =
          combinations(inFlight.subList(0, head), inFlight.subList(head, inFlight.size()));
      if (found != null) {
        return found;
      } else if (head == 0 && instants.size() <= MAX_EDGES) {
        return Verdict.WRONG;
      }
    }
    double states =
        lanes(inFlight).stream().mapToDouble(lane -> lane.size() + 1).reduce(1, (a, b) -> a * b);
    if (instants.size() <= MAX_EDGES && states * (1 + instants.size()) <= MAX_VALUES) {
      return Objects.requireNonNullElse(combinations(List.of(), inFlight), Verdict.WRONG);
    }
    if (feature.bounded
        && instants.isEmpty()
        && inFlight.stream().allMatch(change -> change.event() != null)) {
      Verdict found = byEffects();
      if (found != null) {
        return found;
      }
    }
    return Stream.concat(Stream.of(inFlight), partitions())
        .map(this::behindIn)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(new Verdict.Unjudged(Doubt.IN_FLIGHT));
  }

  /** Tries the states that have all of some changes, and any first part of each lane of others. */
  private @Nullable Verdict combinations(List<Change> included, List<Change> optional) {
    return tryLanes(included, lanes(optional));
  }

  private @Nullable Verdict tryLanes(List<Change> included, List<List<Change>> lanes) {
    Verdict found =
        state.<@Nullable Verdict>trial(
            () -> {
              included.forEach(this::apply);
              return lanes.isEmpty() ? test() : tryFirstLane(lanes);
            });
    included.forEach(applied::remove);
    return found;
  }

  private @Nullable Verdict tryFirstLane(List<List<Change>> lanes) {
    List<Change> lane = lanes.get(0);
    List<List<Change>> others = lanes.subList(1, lanes.size());
    Verdict found = tryLanes(List.of(), others);
    for (int i = 0; i < lane.size() && found == null; i++) {
      apply(lane.get(i));
      found = tryLanes(List.of(), others);
    }
    lane.forEach(applied::remove);
    return found;
  }

  /** Tries the states that lack only the newest few of these changes. */
  private @Nullable Verdict behindIn(List<Change> changes) {
    List<Change> optional = newest(changes, MAX_BEHIND);
    return tryLanes(allBut(optional), List.of(optional));
  }

  private List<Change> allBut(List<Change> some) {
    Set<Change> left = Collections.newSetFromMap(new IdentityHashMap<>());
    left.addAll(some);
    return inFlight.stream().filter(change -> !left.contains(change)).toList();
  }

  private static List<Change> newest(List<Change> changes, int count) {
    return changes.subList(Math.max(0, changes.size() - count), changes.size());
  }

  /** Returns a verdict if the state gives the served value at an instant that it can have. */
  private @Nullable Verdict test() {
    if (gives(times.earliest())) {
      return stale();
    }
    for (long instant : instants.tailSet(state.asOf(), false).stream().limit(MAX_EDGES).toList()) {
      if (gives(instant)) {
        return stale();
      }
    }
    return null;
  }

  /** Lets the state catch up, to find when the served value first became out of date. */
  private Verdict stale() {
    for (Change change : unconfirmed) {
      long missed = times.missedSince(change.knownAt());
      if (!applied.contains(change) && missed < times.now()) {
        if (!stillGives(missed)) {
          return new Verdict.Stale(times.now() - firstEdgeUpTo(missed));
        }
        state.apply(change);
        if (!gives(missed)) {
          return new Verdict.Stale(times.now() - missed);
        }
      }
    }
    return new Verdict.Stale(
        stillGives(times.now()) ? 0 : times.now() - firstEdgeUpTo(times.now()));
  }

  /** Bisects for the instant at which time alone changes the value. */
  private long firstEdgeUpTo(long changed) {
    long same = state.asOf();
    long other = changed;
    while (other - same > STALENESS_PRECISION) {
      long middle = same + (other - same) / 2;
      boolean unchanged = stillGives(middle);
      same = unchanged ? middle : same;
      other = unchanged ? other : middle;
    }
    return other;
  }

  /** Works from how much each event alone would move the number. */
  private @Nullable Verdict byEffects() {
    Object without = valueWith(List.of());
    Object with = valueWith(inFlight);
    Object served = Objects.requireNonNull(read.served)[column];
    if (served == null) {
      // A sum that overflows is NULL too.
      return without != null && with != null ? Verdict.WRONG : null;
    }
    IdentityHashMap<Change, Double> effects = new IdentityHashMap<>();
    ToDoubleFunction<Change> effect =
        change ->
            effects.computeIfAbsent(
                change, unused -> number(valueWith(List.of(change))) - number(without));
    for (int tail = 2 * TAILS[TAILS.length - 1]; tail <= 2 * MAX_BEHIND; tail *= 2) {
      List<Change> missing =
          MissingAmount.find(number(with) - number(served), lanes(newest(inFlight, tail)), effect);
      Verdict found = missing == null ? null : tryLanes(allBut(missing), List.of());
      if (found != null) {
        return found;
      }
    }
    return isOutOfRange(served, number(without), effect) ? Verdict.WRONG : null;
  }

  /** Whether the served number is further from the confirmed one than all events could move it. */
  private boolean isOutOfRange(Object served, double base, ToDoubleFunction<Change> effect) {
    double least = base;
    double most = base;
    for (Change change : inFlight) {
      least += Math.min(0, effect.applyAsDouble(change));
      most += Math.max(0, effect.applyAsDouble(change));
    }
    double magnitude = Math.max(Math.abs(least), Math.abs(most));
    double rounding =
        (inFlight.size() + 1.0)
            * (served instanceof Float ? Math.ulp((float) magnitude) : Math.ulp(magnitude));
    return number(served) < least - 2 * rounding || number(served) > most + 2 * rounding;
  }

  private @Nullable Object valueWith(List<Change> changes) {
    return state.<@Nullable Object>trial(
        () -> {
          state.apply(changes);
          return state.valuesAt(times.earliest())[feature.index];
        });
  }

  private static double number(@Nullable Object value) {
    return value == null ? 0 : ((Number) value).doubleValue();
  }

  private void apply(Change change) {
    state.apply(change);
    applied.add(change);
  }

  private boolean gives(long instant) {
    return read.isServed(column, state.valuesAt(instant)[feature.index], feature.scored);
  }

  private boolean stillGives(long instant) {
    return instant <= state.asOf() || state.trial(() -> gives(instant));
  }

  private boolean isBeforeRow(Change change) {
    return change.time() < times.earliest();
  }

  private Stream<List<Change>> partitions() {
    Map<Integer, List<Change>> partitions = new LinkedHashMap<>();
    for (Change change : inFlight) {
      partitions
          .computeIfAbsent(change.arrival().partition(), unused -> new ArrayList<>())
          .add(change);
    }
    return partitions.size() < 2 ? Stream.empty() : partitions.values().stream();
  }

  private static List<List<Change>> lanes(List<Change> changes) {
    Map<Object, List<Change>> lanes = new LinkedHashMap<>();
    changes.forEach(
        change -> lanes.computeIfAbsent(change.lane(), unused -> new ArrayList<>()).add(change));
    lanes.values().forEach(lane -> lane.sort(Comparator.comparingLong(Change::order)));
    return List.copyOf(lanes.values());
  }
}
