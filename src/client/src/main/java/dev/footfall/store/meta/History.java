package dev.footfall.store.meta;

import dev.footfall.event.Position;
import dev.footfall.schema.SourceChange;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which stored events are a pipeline's, and what they are known to lack. It is stored as JSON, in
 * the meta table and in savepoints.
 *
 * <p>A record may be stored in several streams, since a topic can be read again under other
 * definitions. For each offset, the last segment that covers it says which stream counts. Rows that
 * no segment covers were written after their job's last checkpoint, and count if they are the
 * pipeline's own.
 *
 * @param streams all that the segments name, and the backfills
 * @param segments oldest first; the last is what the job reads now
 * @param reader where the job stands in Kafka
 * @param corrections the changes of a column's source that were no renaming
 */
public record History(
    String pipeline,
    List<StoredStream> streams,
    List<Segment> segments,
    List<Gap> gaps,
    Set<SourceChange> corrections,
    Reader reader)
    implements Serializable {
  /**
   * Where the job stands in Kafka.
   *
   * @param topicId Kafka's id of the topic that the job reads; empty if it is not known
   * @param origins by topic id, the origin of each topic that the pipeline has read
   * @param start the job reads nothing below these offsets
   * @param backlog the records below these offsets were there before the pipeline first read the
   *     topic
   * @param startedAt the wall time of the job's last start, which tells one fill from another
   * @param expiredBefore rows written before this wall time had expired by some start, whatever the
   *     TTL is now
   */
  public record Reader(
      String topicId,
      Map<String, String> origins,
      Map<Integer, Long> start,
      Map<Integer, Long> backlog,
      long startedAt,
      long expiredBefore)
      implements Serializable {
    public static final Reader NONE = new Reader("", Map.of(), Map.of(), Map.of(), 0, 0);

    public Reader from(Map<Integer, Long> offsets) {
      return new Reader(topicId, origins, offsets, backlog, startedAt, expiredBefore);
    }
  }

  public static History empty(String pipeline) {
    return new History(pipeline, List.of(), List.of(), List.of(), Set.of(), Reader.NONE);
  }

  /** All that layout 1 holds of a topic, written from a wall time on. */
  public static History ofLayout1(StoredStream stream, long since) {
    return empty(stream.pipeline())
        .with(stream)
        .withSegments(
            List.of(
                new Segment(
                    stream.id(), stream.origin(), Map.of(), Map.of(), Segment.End.OPEN, since)));
  }

  /** The stream that the job writes, or last wrote. */
  public Optional<StoredStream> current() {
    return last().flatMap(segment -> stream(segment.stream()));
  }

  public Optional<Segment> last() {
    return segments.isEmpty() ? Optional.empty() : Optional.of(segments.get(segments.size() - 1));
  }

  /** The origin that the job reads; empty if it has never run. */
  public String origin() {
    return last().map(Segment::origin).orElse("");
  }

  public Optional<StoredStream> stream(int id) {
    return streams.stream().filter(stream -> stream.id() == id).findFirst();
  }

  public List<StoredStream> loads() {
    return streams.stream().filter(StoredStream::backfilled).toList();
  }

  /** All backfilled events are earlier than this; {@link Long#MIN_VALUE} if there are none. */
  public long cutOver() {
    return loads().stream()
        .mapToLong(stream -> Objects.requireNonNull(stream.load()).cutOver())
        .max()
        .orElse(Long.MIN_VALUE);
  }

  /**
   * The row's stream, if this history has it, whether or not the row counts. This is the per-event
   * path.
   */
  public @Nullable StoredStream streamOf(int number, String topic) {
    for (int i = streams.size() - 1; i >= 0; i--) {
      if (streams.get(i).holds(number, topic)) {
        return streams.get(i);
      }
    }
    return null;
  }

  /** Whether the row at this position of one of its streams counts. */
  public boolean includes(StoredStream stream, Position position) {
    if (stream.backfilled()) {
      return true;
    }
    Segment deciding = deciding(stream.origin(), position.partition(), position.offset());
    return deciding == null
        ? stream.pipeline().equals(pipeline)
        : deciding.stream() == stream.id() || deciding.stream() == Segment.ANY_STREAM;
  }

  /** How far the origin has been read. */
  public Map<Integer, Long> reached(String origin) {
    return segments.stream()
        .filter(segment -> segment.origin().equals(origin))
        .map(Segment::to)
        .reduce(Map.of(), Offsets::max);
  }

  /** The offsets below which the origin's unread records are on record as gaps. */
  public Map<Integer, Long> skipped(String origin) {
    return gaps.stream()
        .filter(gap -> gap.origin().equals(origin))
        .map(Gap::upTo)
        .reduce(Map.of(), Offsets::max);
  }

  /**
   * The partitions in which some offset from {@code from} up to {@code to} is in no segment or gap.
   */
  public Set<Integer> unread(String origin, Map<Integer, Long> from, Map<Integer, Long> to) {
    Map<Integer, Long> lowest = Offsets.max(from, skipped(origin));
    return to.keySet().stream()
        .filter(
            partition ->
                edges(origin, partition, Offsets.at(lowest, partition), Offsets.at(to, partition))
                    .anyMatch(offset -> deciding(origin, partition, offset) == null))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The segments that count for some offset of the origin from {@code from} up to {@code to}. */
  public List<Segment> counting(String origin, Map<Integer, Long> from, Map<Integer, Long> to) {
    return to.keySet().stream()
        .flatMap(
            partition ->
                edges(origin, partition, Offsets.at(from, partition), Offsets.at(to, partition))
                    .mapToObj(offset -> Optional.ofNullable(deciding(origin, partition, offset))))
        .flatMap(Optional::stream)
        .distinct()
        .toList();
  }

  /**
   * This history with its last segment ended where the job has come, unless it is known to have
   * come further.
   */
  public History reaching(Map<Integer, Long> offsets, Segment.End end) {
    List<Segment> changed = new ArrayList<>(segments);
    last()
        .filter(segment -> segment.end() == Segment.End.OPEN)
        .ifPresent(
            open ->
                changed.set(
                    changed.size() - 1, open.endingAt(Offsets.max(open.to(), offsets), end)));
    return withSegments(changed);
  }

  /**
   * This history with more segments on top. Those that no longer count for anything are left out.
   */
  public History then(List<Segment> more) {
    History all =
        withSegments(
            Stream.concat(
                    segments.stream().filter(segment -> !more.contains(segment)), more.stream())
                .toList());
    // An open segment has yet to read what lies under it.
    History read = all.reaching(Map.of(), Segment.End.UNKNOWN);
    return withSegments(
        all.segments.stream()
            .filter(
                segment ->
                    all.isLastOfOrigin(segment)
                        || read.counting(segment.origin(), segment.from(), segment.to())
                            .contains(segment))
            .toList());
  }

  /** This history as if the origin had never been read. */
  public History without(String origin) {
    return new History(
        pipeline,
        streams.stream().filter(stream -> !stream.origin().equals(origin)).toList(),
        segments.stream().filter(segment -> !segment.origin().equals(origin)).toList(),
        gaps.stream().filter(gap -> !gap.origin().equals(origin)).toList(),
        corrections,
        reader);
  }

  public History withStreams(List<StoredStream> all) {
    return new History(pipeline, all, segments, gaps, corrections, reader);
  }

  public History with(StoredStream stream) {
    return withStreams(Stream.concat(streams.stream(), Stream.of(stream)).distinct().toList());
  }

  public History with(Gap gap) {
    return new History(
        pipeline,
        streams,
        segments,
        Stream.concat(gaps.stream(), Stream.of(gap)).toList(),
        corrections,
        reader);
  }

  public History with(Reader other) {
    return new History(pipeline, streams, segments, gaps, corrections, other);
  }

  public History withCorrections(Set<SourceChange> all) {
    return new History(pipeline, streams, segments, gaps, all, reader);
  }

  public History withSegments(List<Segment> all) {
    return new History(pipeline, streams, all, gaps, corrections, reader);
  }

  private boolean isLastOfOrigin(Segment segment) {
    return segments.subList(segments.indexOf(segment) + 1, segments.size()).stream()
        .noneMatch(later -> later.origin().equals(segment.origin()));
  }

  private @Nullable Segment deciding(String origin, int partition, long offset) {
    for (int i = segments.size() - 1; i >= 0; i--) {
      Segment segment = segments.get(i);
      if (segment.origin().equals(origin) && segment.covers(partition, offset)) {
        return segment;
      }
    }
    return null;
  }

  /** The offsets of a range at which the deciding segment may change, and its first. */
  private LongStream edges(String origin, int partition, long from, long to) {
    return LongStream.concat(
            LongStream.of(from),
            segments.stream()
                .filter(segment -> segment.origin().equals(origin))
                .flatMapToLong(
                    segment ->
                        LongStream.of(
                            Offsets.at(segment.from(), partition),
                            Offsets.at(segment.to(), partition))))
        .filter(offset -> from <= offset && offset < to);
  }
}
