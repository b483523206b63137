package dev.footfall.pipeline.fill;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.feature.View;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.schema.Manifest;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.Offsets;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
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
 * task's entry therefore has the manifest, the sources and the revisions.
 *
 * @param manifest describes the job's definitions
 * @param sources by the id of the event table
 * @param offsets the next offset to read, by the table's id and the partition
 * @param revisions by view, the revision for which its rows have been read or are listed in {@code
 *     parts}
 * @param parts the splits that are still to be read
 * @param joins the names of the joins' states that are filled, or whose splits are in {@code parts}
 */
public record FillState(
    int version,
    @JsonProperty("outline") @Nullable Manifest manifest,
    Map<Integer, Source> sources,
    Map<Integer, Map<Integer, Long>> offsets,
    ViewClock.Anchor clock,
    Map<String, Long> revisions,
    List<FillSplit> parts,
    @JsonSetter(nulls = Nulls.AS_EMPTY) Set<String> joins) {
  public static final String NAME = "fill";

  static final int VERSION = 2;
  static final FillState NONE =
      new FillState(
          VERSION, null, Map.of(), Map.of(), ViewClock.Anchor.NONE, Map.of(), List.of(), Set.of());

  private static final ObjectMapper JSON =
      new ObjectMapper().setVisibility(PropertyAccessor.IS_GETTER, Visibility.NONE);

  /**
   * Says where the state's events of one table come from.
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

  /** Returns whether the state has read the table with this id. */
  public boolean has(int table) {
    return sources.containsKey(table);
  }

  /**
   * Returns the part of a table's history that the state will have counted once all splits are
   * read.
   */
  public HistoryExtent held(int table) {
    return HistoryExtent.below(history(table), offsets(table));
  }

  public History history(int table) {
    return source(table).history();
  }

  public Map<Integer, Long> offsets(int table) {
    return offsets.getOrDefault(table, Map.of());
  }

  Source source(int table) {
    return Objects.requireNonNull(sources.get(table));
  }

  private Stream<FillSplit.TablePart> tableParts() {
    return parts.stream()
        .flatMap(
            split ->
                split instanceof FillSplit.Events events
                    ? events.tables().stream()
                    : Stream.empty());
  }

  /** Returns whether some split reads the table with this id. */
  boolean reads(int table) {
    return tableParts().anyMatch(part -> part.table() == table)
        || parts.stream()
            .anyMatch(split -> split instanceof FillSplit.Versions its && its.table() == table);
  }

  /** Returns the indexes of the view's measures that still wait for stored events. */
  BitSet filling(View view) {
    BitSet indexes = new BitSet();
    tableParts().forEach(part -> indexes.or(part.measureIndexes(view)));
    return indexes;
  }

  /**
   * Returns whether stored events are being added to measures of the view that already have state.
   */
  boolean adds(View view) {
    return tableParts().anyMatch(part -> part.adds() && part.terms().containsKey(view.name()));
  }

  private FillState merge(FillState other) {
    FillState first = manifest == null ? other : this;
    Map<Integer, Map<Integer, Long>> furthest = new TreeMap<>(offsets);
    other.offsets.forEach((table, its) -> furthest.merge(table, its, Offsets::max));
    return new FillState(
        VERSION,
        first.manifest,
        first.sources,
        furthest,
        clock.later(other.clock),
        first.revisions,
        Stream.concat(parts.stream(), other.parts.stream()).toList(),
        first.joins);
  }
}
