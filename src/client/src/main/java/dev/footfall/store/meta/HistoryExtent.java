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
 * A part of a history, such as the part that a job's state has counted. Its JSON is part of the
 * savepoint format.
 *
 * @param whole the origins that it has all of: backfills, and topics that are no longer read
 * @param origin the one that it has up to {@code below}
 */
public record HistoryExtent(Set<String> whole, String origin, Map<Integer, Long> below)
    implements Serializable {
  public static final HistoryExtent NONE = new HistoryExtent(Set.of(), "", Map.of());

  /** All of the history, however far its job has come. */
  public static HistoryExtent all(History history) {
    return new HistoryExtent(origins(history), "", Map.of());
  }

  /** All of the history but the records at or after these offsets of the topic that is read now. */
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

  /** The segments that count for something in this extent and not in the other. */
  public List<Segment> segmentsBeyond(HistoryExtent other, History history) {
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

  /** An open segment may have come further than is on record. */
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
