package dev.footfall.pipeline.intake;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.FootfallException;
import dev.footfall.feature.Outline;
import dev.footfall.feature.Plan;
import dev.footfall.feature.View;
import dev.footfall.pipeline.Footing;
import dev.footfall.pipeline.view.ViewClock;
import dev.footfall.store.KeyRange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * What the intake tasks keep, as JSON, so that a job can tell on any restore what has changed and
 * where history ends. Every task gets all tasks' entries, so only the first task's has an outline.
 *
 * @param offsets by partition, the next to read
 * @param revisions by view, the one for which its rows are in {@code parts} or already read
 */
public record FillState(
    int version,
    @Nullable Outline outline,
    Map<Integer, Long> offsets,
    ViewClock.Anchor clock,
    Map<String, Long> revisions,
    List<FillPart> parts) {
  public static final String NAME = "fill";

  static final int VERSION = 1;
  static final FillState NONE =
      new FillState(VERSION, null, Map.of(), ViewClock.Anchor.NONE, Map.of(), List.of());

  private static final ObjectMapper JSON = new ObjectMapper();

  /** The Flink state that holds the entries. */
  public static ListState<byte[]> in(OperatorStateStore store) throws Exception {
    return store.getUnionListState(
        new ListStateDescriptor<>(NAME, BytePrimitiveArraySerializer.INSTANCE));
  }

  /** All tasks' entries as one, the same in whatever order they come. */
  public static FillState read(Iterable<byte[]> entries) throws IOException {
    List<byte[]> sorted =
        StreamSupport.stream(entries.spliterator(), false).sorted(Arrays::compare).toList();
    FillState all = NONE;
    for (byte[] entry : sorted) {
      JsonNode json = JSON.readTree(entry);
      if (json.path("version").asInt() != VERSION) {
        throw new FootfallException(
            "The savepoint has state format "
                + json.get("version")
                + "; restore it with a later Footfall.");
      }
      all = all.merge(JSON.treeToValue(json, FillState.class));
    }
    return all;
  }

  byte[] toBytes() throws IOException {
    return JSON.writeValueAsBytes(this);
  }

  /**
   * The state of a job that has none. All its measures get the stored events below the offsets, and
   * the rows that an earlier job has left in the views that it owns are looked at.
   *
   * @param ranges into how many parts a table is divided
   */
  static FillState start(Outline now, Map<String, Long> revisions, Footing footing, int ranges) {
    Map<Integer, Long> offsets = footing.start();
    List<FillPart> parts = new ArrayList<>();
    if (offsets.values().stream().anyMatch(offset -> offset > 0)) {
      addEvents(
          parts, select(now, (view, measure) -> true), offsets, true, KeyRange.evenParts(ranges));
    }
    now.views().stream()
        .map(Outline.ViewOutline::name)
        .filter(revisions::containsKey)
        .forEach(
            view ->
                KeyRange.evenParts(ranges)
                    .forEach(range -> parts.add(new FillPart.Rows(view, true, range))));
    return new FillState(VERSION, now, offsets, footing.clock(), revisions, parts);
  }

  /**
   * This state for a job that now has the outline, with the reading that the change calls for.
   *
   * @param ranges into how many parts a table is divided
   */
  FillState revised(Outline now, Map<String, Long> revisionsNow, int ranges) {
    Outline before = Objects.requireNonNull(outline);
    Plan.between(before, now).requireSafe();
    List<FillPart> next = new ArrayList<>();
    Set<String> revised = new TreeSet<>(revisionsNow.keySet());
    revised.removeIf(view -> Objects.equals(revisionsNow.get(view), revisions.get(view)));
    revised.forEach(
        view ->
            KeyRange.evenParts(ranges)
                .forEach(range -> next.add(new FillPart.Rows(view, false, range))));
    for (FillPart part : parts) {
      if (part instanceof FillPart.Events events) {
        // A measure that is dropped now and comes back later gets a fill of its own.
        addEvents(
            next,
            select(
                now,
                (view, measure) ->
                    events.measures().getOrDefault(view, Set.of()).contains(measure)),
            events.cut(),
            events.unseen(),
            List.of(events.range()));
      } else if (part instanceof FillPart.Rows rows
          && (rows.orphans() || !revised.contains(rows.view()))) {
        next.add(part);
      }
    }

    addEvents(
        next,
        select(now, (view, measure) -> !before.measures(view).contains(measure)),
        offsets,
        false,
        KeyRange.evenParts(ranges));
    return new FillState(VERSION, now, offsets, clock, revisionsNow, next);
  }

  /** The places of the view's measures that still await stored events. */
  BitSet filling(View view) {
    BitSet places = new BitSet();
    for (FillPart part : parts) {
      if (part instanceof FillPart.Events events) {
        places.or(events.places(view));
      }
    }
    return places;
  }

  private static Map<String, Set<String>> select(
      Outline outline, BiPredicate<String, String> wanted) {
    Map<String, Set<String>> measures = new TreeMap<>();
    for (Outline.ViewOutline view : outline.views()) {
      view.measures().stream()
          .filter(measure -> wanted.test(view.name(), measure))
          .forEach(
              measure ->
                  measures.computeIfAbsent(view.name(), name -> new TreeSet<>()).add(measure));
    }
    return measures;
  }

  private static void addEvents(
      List<FillPart> parts,
      Map<String, Set<String>> measures,
      Map<Integer, Long> cut,
      boolean unseen,
      List<KeyRange> ranges) {
    if (!measures.isEmpty()) {
      ranges.forEach(range -> parts.add(new FillPart.Events(measures, cut, unseen, range)));
    }
  }

  private FillState merge(FillState other) {
    FillState first = outline == null ? other : this;
    Map<Integer, Long> both = new TreeMap<>(offsets);
    other.offsets.forEach((partition, offset) -> both.merge(partition, offset, Math::max));
    return new FillState(
        VERSION,
        first.outline,
        both,
        clock.later(other.clock),
        first.revisions,
        Stream.concat(parts.stream(), other.parts.stream()).toList());
  }
}
