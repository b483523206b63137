package dev.footfall.pipeline.fill;

import com.fasterxml.jackson.annotation.JsonProperty;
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
 * The state that lets a restored job work out which stored events it must read. It holds the
 * definitions that the job ran with, how far the job had read, and the splits of any unfinished
 * fill.
 *
 * <p>Each intake task stores one entry as JSON, so the component names are part of the savepoint
 * format. The entries are union state: every task receives all of them on a restore. Only the first
 * task's entry therefore has the manifest, the source and the revisions.
 *
 * @param manifest describes the job's definitions
 * @param offsets the next offset to read in each partition
 * @param revisions by view, the revision for which its rows have been read or are listed in {@code
 *     parts}
 * @param parts the splits that are still to be read
 */
public record FillState(
    int version,
    @JsonProperty("outline") @Nullable Manifest manifest,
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
   * Says where the state's events come from.
   *
   * @param history once all splits are read, the state has counted every event of this history that
   *     comes before the offsets
   * @param idsSince the wall time since which the job has remembered event ids
   * @param storedUntil an upper bound on the time of counted events whose ids the job never
   *     remembered
   */
  public record Source(History history, long idsSince, long storedUntil) {}

  /** Returns the Flink state that holds the entries. */
  public static ListState<byte[]> in(OperatorStateStore store) throws Exception {
    return store.getUnionListState(
        new ListStateDescriptor<>(NAME, BytePrimitiveArraySerializer.INSTANCE));
  }

  /**
   * Merges all tasks' entries. The result does not depend on their order, so all tasks agree on it.
   */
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
   * Returns the state for a job that starts without a savepoint. Every measure is filled from the
   * stored events before the start offsets. The views that the pipeline owns or has dropped are
   * scanned for rows that an earlier job has left.
   *
   * @param ranges the number of splits into which a table is divided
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
   * Returns this state as restored under the given manifest and history. Splits are added for
   * revised views, for new measures, and for stored events that the existing measures have not
   * counted.
   *
   * @param next the offsets from which the job reads
   * @param ranges the number of splits into which a table is divided
   */
  FillState revised(
      Manifest now,
      Map<String, Long> revisionsNow,
      History history,
      Map<Integer, Long> next,
      int ranges) {
    Manifest before = Objects.requireNonNull(manifest);
    UpgradePlan.between(before, now).requireSafe();
    List<FillSplit> after = new ArrayList<>();
    Set<String> revised = new TreeSet<>(revisionsNow.keySet());
    revised.removeIf(view -> Objects.equals(revisionsNow.get(view), revisions.get(view)));
    revised.forEach(view -> addRows(after, view, false, ranges));
    for (FillSplit split : parts) {
      if (split instanceof FillSplit.Events events) {
        // A measure that is dropped now and comes back later gets a fill of its own.
        Map<String, Set<String>> kept =
            select(
                now,
                (view, measure) ->
                    events.measures().getOrDefault(view, Set.of()).contains(measure));
        if (!kept.isEmpty()) {
          after.add(events.withMeasures(kept));
        }
      } else if (split instanceof FillSplit.Rows rows
          && (rows.orphans() || !revised.contains(rows.view()))) {
        after.add(split);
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

  /** Returns the part of the history that the state will have counted once all splits are read. */
  public HistoryExtent held() {
    return HistoryExtent.below(history(), offsets);
  }

  public History history() {
    return Objects.requireNonNull(source).history();
  }

  /** Returns the indexes of the view's measures that still wait for stored events. */
  BitSet filling(View view) {
    BitSet indexes = new BitSet();
    events().forEach(events -> indexes.or(events.measureIndexes(view)));
    return indexes;
  }

  /**
   * Returns whether stored events are being added to measures of the view that already have state.
   */
  boolean adds(View view) {
    return events().anyMatch(events -> events.adds() && events.measures().containsKey(view.name()));
  }

  private Stream<FillSplit.Events> events() {
    return parts.stream()
        .filter(FillSplit.Events.class::isInstance)
        .map(FillSplit.Events.class::cast);
  }

  /**
   * Returns the source for the new history. If the state gains stored events, or ids are now parsed
   * differently, the remembered ids are not enough to find duplicates, so {@code storedUntil} moves
   * up to the present.
   */
  private Source sourceOf(History history, boolean grown) {
    Source before = Objects.requireNonNull(source);
    Function<History, Optional<String>> ids =
        each ->
            each.current()
                .map(StoredStream::parsingRules)
                .map(rules -> rules.user() + rules.id() + rules.duplicateMillis());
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
      Manifest manifest, BiPredicate<String, String> wanted) {
    Map<String, Set<String>> measures = new TreeMap<>();
    for (Manifest.ViewManifest view : manifest.views()) {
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
   * Adds the splits that give the measures those events of the extent that {@code held} has not
   * counted.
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
    FillState first = manifest == null ? other : this;
    return new FillState(
        VERSION,
        first.manifest,
        first.source,
        Offsets.max(offsets, other.offsets),
        clock.later(other.clock),
        first.revisions,
        Stream.concat(parts.stream(), other.parts.stream()).toList());
  }
}
