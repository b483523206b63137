package dev.footfall.window;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.aggregate.RowRanking;
import dev.footfall.feature.Feature;
import dev.footfall.feature.Level;
import dev.footfall.feature.Measure;
import dev.footfall.feature.Nesting;
import dev.footfall.feature.RowAggregate;
import dev.footfall.feature.View;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ValueType;
import dev.footfall.window.page.PageCache;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * Puts together the {@link Aggregation} of a view, from the outermost grouping inwards. The
 * grouping at depth 0 is the innermost, and each further one aggregates the groups of the one
 * before.
 */
record AggregationBuilder(View view, Slots slots, PageCache pages, ClassLoader userCode) {
  /** Returns the view's aggregation, and adds its trees to a key's root. */
  Aggregation build(RootFormat.Builder root) {
    return build(view.nesting().grouped().size(), new GroupKeys(null, view.keys()), root);
  }

  /**
   * Returns a hash of all that the derived trees depend on, or 0 if the view has none. The
   * features' fingerprints cover the code of their functions.
   */
  long derivation() {
    if (view.nesting().levels().isEmpty() && !Presence.isNeededBy(view)) {
      return 0;
    }
    List<Object> parts =
        List.of(
            new TreeMap<>(slots.byFingerprint()),
            view.nesting().rankedKeys(),
            view.nesting().levels().stream()
                .map(level -> level.aggregates().stream().map(RowAggregate::canonical).toList())
                .toList(),
            view.features().stream().map(Feature::fingerprint).toList());
    return (UUID.nameUUIDFromBytes(parts.toString().getBytes(UTF_8)).getMostSignificantBits()
            >>> Byte.SIZE)
        | 1;
  }

  private Aggregation build(int depth, GroupKeys keys, RootFormat.Builder root) {
    Nesting nesting = view.nesting();
    Aggregation grouping = depth == 0 ? innermost(root) : groups(depth, keys, root);
    Level ranked = nesting.ranked();
    if (ranked == null || depth != nesting.rankedKeys().size()) {
      return grouping;
    }
    Measure measure = view.measures().get(0);
    return new NewestRows(
        measure.window(),
        view.retracts(0),
        new RankedRows(
            new RowRanking(measure.call()),
            ranked,
            nesting.rankedKeys(),
            view.retracts(0),
            userCode),
        grouping,
        root.add(slots.of(measure.fingerprint()), NewestRows.TREES),
        pages);
  }

  private MeasureSet innermost(RootFormat.Builder root) {
    if (view.nesting().ranked() != null) {
      return aggregates(0, root);
    }
    List<MeasureState> states = new ArrayList<>();
    for (Measure measure : view.measures()) {
      boolean retracts = view.retracts(states.size());
      states.add(state(measure.fingerprint(), measure.call(), measure.window(), retracts, root));
    }
    return new MeasureSet(states, Inputs.of(view).ofMeasure(), List.of(), pages);
  }

  private InnerGroups groups(int depth, GroupKeys outerKeys, RootFormat.Builder root) {
    Nesting nesting = view.nesting();
    Level level = nesting.grouped().get(depth - 1);
    GroupKeys keys = new GroupKeys(outerKeys, level.columns().subList(0, level.keys()));
    RootFormat.Builder innerRoot = new RootFormat.Builder();
    Aggregation inner = build(depth - 1, keys, innerRoot);
    Level ranked = nesting.ranked();
    int overRanked = nesting.rankedKeys().size();
    int keyInput =
        ranked != null && depth <= overRanked
            ? ranked.aggregates().size() + depth - 1
            : Inputs.of(view).examples().size() + depth - 1 - overRanked;
    return new InnerGroups(
        new InnerGroups.Parts(
            inner,
            innerRoot.build(pages),
            aggregates(ranked == null ? depth - 1 : depth, root),
            new RowProjection(level, userCode),
            keys,
            keyInput),
        slots.of(Slots.GROUPS),
        root,
        pages);
  }

  /** Returns the aggregates of the level at this index in {@link Nesting#levels}. */
  private MeasureSet aggregates(int level, RootFormat.Builder root) {
    List<MeasureState> states = new ArrayList<>();
    List<MeasureState> failures = new ArrayList<>();
    for (RowAggregate aggregate : view.nesting().levels().get(level).aggregates()) {
      AggregateCall count =
          new AggregateCall(
              AggregateFunction.COUNT,
              List.of(),
              List.of(),
              ValueType.BIGINT,
              aggregate.call().zone());
      states.add(
          state(
              Slots.aggregate(level, states.size()),
              aggregate.call(),
              aggregate.window(),
              true,
              root));
      failures.add(
          state(Slots.failures(level, failures.size()), count, aggregate.window(), true, root));
    }
    return new MeasureSet(
        states, IntStream.range(0, states.size()).boxed().toList(), failures, pages);
  }

  private MeasureState state(
      String name,
      AggregateCall call,
      TimeWindow window,
      boolean retracts,
      RootFormat.Builder root) {
    MeasureState state = MeasureState.of(call, window, retracts, root.next(), pages);
    root.add(slots.of(name), state.trees());
    return state;
  }
}
