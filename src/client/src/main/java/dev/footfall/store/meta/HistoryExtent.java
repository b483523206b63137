package dev.footfall.store.meta;

import dev.footfall.event.Position;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * A part of a pipeline's history, such as the part that a job's state has counted. Its JSON is part
 * of the savepoint format.
 *
 * @param whole the origins that it includes completely: backfills, and topics that the job has
 *     stopped reading
 * @param origin the origin that it includes only below the offsets {@code below}
 */
public record HistoryExtent(Set<String> whole, String origin, Map<Integer, Long> below)
    implements Serializable {
  public static final HistoryExtent NONE = new HistoryExtent(Set.of(), "", Map.of());

  /** Returns the whole history, however far its job has read. */
  public static HistoryExtent all(History history) {
    return new HistoryExtent(origins(history), "", Map.of());
  }

  /** Returns the whole history, except the current topic's records at or after these offsets. */
  public static HistoryExtent below(History history, Map<Integer, Long> offsets) {
    Set<String> others = origins(history);
    others.remove(history.origin());
    return new HistoryExtent(others, history.origin(), offsets);
  }

  public boolean contains(StoredStream stream, Position position) {
    return stream.origin().equals(origin)
        ? position.offset() < Offsets.at(below, position.partition())
        : whole.contains(stream.origin());
  }

  /** Whether the history may have events that are in this extent and not in the other. */
  public boolean exceeds(HistoryExtent other, History history) {
    Map<Integer, Long> from = origin.equals(other.origin) ? other.below : Map.of();
    boolean inCurrent =
        !other.whole.contains(origin)
            && Offsets.exceeds(below, from)
            && (!history.counting(origin, from, below).isEmpty()
                || history.segments().stream()
                    .anyMatch(
                        segment ->
                            segment.origin().equals(origin)
                                && segment.end() == Segment.End.UNKNOWN));
    return inCurrent || whole.stream().anyMatch(each -> !other.hasAll(each, history));
  }

  /** Returns the segments that decide some offset which is in this extent and not in the other. */
  List<Segment> segmentsBeyond(HistoryExtent other, History history) {
    return history.segments().stream()
        .map(Segment::origin)
        .distinct()
        .filter(
            each -> (each.equals(origin) || whole.contains(each)) && !other.whole.contains(each))
        .flatMap(
            each ->
                history
                    .counting(
                        each,
                        each.equals(other.origin) ? other.below : Map.of(),
                        each.equals(origin) ? below : everything(history, each))
                    .stream())
        .toList();
  }

  private boolean hasAll(String other, History history) {
    if (!other.equals(origin)) {
      return whole.contains(other);
    }
    List<Segment> read =
        history.segments().stream().filter(segment -> segment.origin().equals(other)).toList();
    return !Offsets.exceeds(history.reached(other), below)
        && (read.isEmpty() || read.get(read.size() - 1).end() == Segment.End.EXACT);
  }

  /**
   * Returns offsets that include the whole origin. The current origin has no limit, because its
   * open segment may have read further than is recorded.
   */
  private static Map<Integer, Long> everything(History history, String origin) {
    Map<Integer, Long> ends = new TreeMap<>(history.reached(origin));
    if (origin.equals(history.origin())) {
      ends.put(0, 0L);
      ends.replaceAll((partition, offset) -> Long.MAX_VALUE);
    }
    return ends;
  }

  private static Set<String> origins(History history) {
    return history.streams().stream()
        .map(StoredStream::origin)
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
