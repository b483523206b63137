package dev.footfall.pipeline.fill;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.event.Limits;
import dev.footfall.feature.View;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.Offsets;
import dev.footfall.store.meta.StoredStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * What the intake tasks keep, as JSON, so that a job can tell on any restore what has changed and
 * where history ends. Every task gets all tasks' entries, so only the first task's has an outline
 * and a source.
 *
 * @param offsets by partition, the next to read
 * @param revisions by view, the one for which its rows are in {@code parts} or already read
 */
public record FillState(
    int version,
    @Nullable Manifest outline,
    @Nullable Source source,
    Map<Integer, Long> offsets,
    ViewClock.Anchor clock,
    Map<String, Long> revisions,
    List<FillSplit> parts) {
  public static final String NAME = "fill";

  static final int VERSION = 2;
  static final FillState NONE =
      new FillState(VERSION, null, null, Map.of(), ViewClock.Anchor.NONE, Map.of(), List.of());

  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * Where the state's events come from.
   *
   * @param history the state has counted all of it that lies below the offsets, once the parts are
   *     read
   * @param idsSince the wall time from which the job has remembered ids
   * @param storedUntil the job has counted events up to this time whose ids it never remembered
   */
  public record Source(History history, long idsSince, long storedUntil) {}

  /** The Flink state that holds the entries. */
  public static ListState<byte[]> in(OperatorStateStore store) throws Exception {
    return store.getUnionListState(
        new ListStateDescriptor<>(NAME, BytePrimitiveArraySerializer.INSTANCE));
  }

  /** All tasks' entries as one, the same in whatever order they come. */
  public static FillState read(Iterable<byte[]> entries) throws IOException {
    List<ObjectNode> trees = new ArrayList<>();
    for (byte[] entry :
        StreamSupport.stream(entries.spliterator(), false).sorted(Arrays::compare).toList()) {
      trees.add(JSON.readValue(entry, ObjectNode.class));
    }
    FillFormat1.migrate(trees, JSON);
    FillState all = NONE;
    for (ObjectNode json : trees) {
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
   * The state of a job that has none. All its measures get the stored events below the start, and
   * the rows that an earlier job has left in the views that it owns, or has dropped, are looked at.
   *
   * @param ranges into how many parts a table is divided
   */
  static FillState start(
      Manifest now,
      Map<String, Long> revisions,
      Source source,
      Map<Integer, Long> start,
      ViewClock.Anchor clock,
      int ranges) {
    List<FillSplit> parts = new ArrayList<>();
    History history = source.history();
    HistoryExtent extent = HistoryExtent.below(history, start);
    if (!extent.whole().isEmpty() || Offsets.exceeds(start, Map.of())) {
      addEvents(parts, select(now, (view, measure) -> true), extent, NONE, history, ranges);
    }
    new TreeSet<>(revisions.keySet()).forEach(view -> addRows(parts, view, true, ranges));
    return new FillState(VERSION, now, source, start, clock, revisions, parts);
  }

  /**
   * This state for a job that now has the outline and the history, with the reading that the change
   * calls for.
   *
   * @param next the offsets from which the job reads
   * @param ranges into how many parts a table is divided
   */
  FillState revised(
      Manifest now,
      Map<String, Long> revisionsNow,
      History history,
      Map<Integer, Long> next,
      int ranges) {
    Manifest before = Objects.requireNonNull(outline);
    UpgradePlan.between(before, now).requireSafe();
    List<FillSplit> after = new ArrayList<>();
    Set<String> revised = new TreeSet<>(revisionsNow.keySet());
    revised.removeIf(view -> Objects.equals(revisionsNow.get(view), revisions.get(view)));
    revised.forEach(view -> addRows(after, view, false, ranges));
    for (FillSplit part : parts) {
      if (part instanceof FillSplit.Events events) {
        // A measure that is dropped now and comes back later gets a fill of its own.
        Map<String, Set<String>> kept =
            select(
                now,
                (view, measure) ->
                    events.measures().getOrDefault(view, Set.of()).contains(measure));
        if (!kept.isEmpty()) {
          after.add(events.of(kept));
        }
      } else if (part instanceof FillSplit.Rows rows
          && (rows.orphans() || !revised.contains(rows.view()))) {
        after.add(part);
      }
    }
    HistoryExtent extent = HistoryExtent.below(history, next);
    boolean grown = extent.exceeds(held(), history);
    if (grown) {
      addEvents(
          after,
          select(now, (view, measure) -> before.measures(view).contains(measure)),
          extent,
          this,
          history,
          ranges);
    }
    addEvents(
        after,
        select(now, (view, measure) -> !before.measures(view).contains(measure)),
        extent,
        NONE,
        history,
        ranges);
    return new FillState(VERSION, now, sourceOf(history, grown), next, clock, revisionsNow, after);
  }

  /** The part of history that the state has counted, or will have once the parts are read. */
  public HistoryExtent held() {
    return HistoryExtent.below(history(), offsets);
  }

  public History history() {
    return Objects.requireNonNull(source).history();
  }

  /** The places of the view's measures that still await stored events. */
  BitSet filling(View view) {
    BitSet places = new BitSet();
    events().forEach(events -> places.or(events.places(view)));
    return places;
  }

  /** Whether stored events are being added to measures of the view that readers already have. */
  boolean adds(View view) {
    return events().anyMatch(events -> events.adds() && events.measures().containsKey(view.name()));
  }

  private Stream<FillSplit.Events> events() {
    return parts.stream()
        .filter(FillSplit.Events.class::isInstance)
        .map(FillSplit.Events.class::cast);
  }

  /**
   * The remembered ids are all that it needs, unless it gains stored events or now reads ids
   * otherwise.
   */
  private Source sourceOf(History history, boolean grown) {
    Source before = Objects.requireNonNull(source);
    Function<History, Optional<String>> ids =
        each ->
            each.current()
                .map(StoredStream::reading)
                .map(reading -> reading.user() + reading.id() + reading.duplicateMillis());
    boolean same =
        !grown
            && ids.apply(history).isPresent()
            && ids.apply(history).equals(ids.apply(before.history()));
    return new Source(
        history,
        before.idsSince(),
        same ? before.storedUntil() : System.currentTimeMillis() + Limits.FUTURE_MILLIS);
  }

  private static Map<String, Set<String>> select(
      Manifest outline, BiPredicate<String, String> wanted) {
    Map<String, Set<String>> measures = new TreeMap<>();
    for (Manifest.ViewManifest view : outline.views()) {
      view.measures().stream()
          .filter(measure -> wanted.test(view.name(), measure))
          .forEach(
              measure ->
                  measures.computeIfAbsent(view.name(), name -> new TreeSet<>()).add(measure));
    }
    return measures;
  }

  private static void addRows(List<FillSplit> parts, String view, boolean orphans, int ranges) {
    KeyRange.evenParts(ranges)
        .forEach(range -> parts.add(new FillSplit.Rows(view, orphans, range)));
  }

  /**
   * Adds the parts that bring the measures what the extent has beyond the state that is {@code
   * held}.
   */
  private static void addEvents(
      List<FillSplit> parts,
      Map<String, Set<String>> measures,
      HistoryExtent extent,
      FillState held,
      History history,
      int ranges) {
    if (!measures.isEmpty()) {
      KeyRange.evenParts(ranges)
          .forEach(
              range ->
                  parts.add(
                      new FillSplit.Events(
                          measures,
                          extent,
                          held.source == null ? HistoryExtent.NONE : held.held(),
                          held.clock.wall(),
                          history.reader().startedAt(),
                          range)));
    }
  }

  private FillState merge(FillState other) {
    FillState first = outline == null ? other : this;
    return new FillState(
        VERSION,
        first.outline,
        first.source,
        Offsets.max(offsets, other.offsets),
        clock.later(other.clock),
        first.revisions,
        Stream.concat(parts.stream(), other.parts.stream()).toList());
  }
}
