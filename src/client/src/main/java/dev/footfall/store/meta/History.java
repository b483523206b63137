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
 * Says which stored events count for one event table of a pipeline, and which records the pipeline
 * is known to have missed. It is stored as JSON, in the meta table and in savepoints.
 *
 * <p>One Kafka record can be stored in several {@linkplain StoredStream streams}, because a topic
 * can be read again under other definitions. For each offset, the last {@linkplain Segment segment}
 * that covers it decides which stream counts. A row that no segment covers was written after its
 * job's last checkpoint, and counts only for the pipeline that wrote it.
 *
 * @param table the id of the event table
 * @param streams the streams that the segments refer to, and the backfills
 * @param segments oldest first. The job is currently reading the last one.
 * @param corrections the changes of a column's source field that were not just a renaming
 * @param reader the job's position in Kafka
 */
public record History(
    String pipeline,
    int table,
    List<StoredStream> streams,
    List<Segment> segments,
    List<Gap> gaps,
    Set<SourceChange> corrections,
    Reader reader)
    implements Serializable {
  /**
   * The job's position in Kafka, as of its last start.
   *
   * @param topicId Kafka's id of the topic that the job reads; empty if it is not known, or the
   *     table has several
   * @param origins the origin of each topic that the pipeline has read, by topic id
   * @param topics the topics that the table has read together with others
   * @param start the job reads nothing below these offsets
   * @param backlog the records below these offsets existed before the pipeline first read the topic
   * @param startedAt the wall-clock time of the job's last start, which also identifies its fill
   * @param expiredBefore rows written before this wall-clock time had already expired at some start
   *     of the job, so they are gone even if the TTL has been raised since
   */
  public record Reader(
      String topicId,
      Map<String, String> origins,
      List<NumberedTopic> topics,
      Map<Integer, Long> start,
      Map<Integer, Long> backlog,
      long startedAt,
      long expiredBefore)
      implements Serializable {
    public static final Reader NONE = new Reader("", Map.of(), List.of(), Map.of(), Map.of(), 0, 0);

    public Reader from(Map<Integer, Long> offsets) {
      return new Reader(topicId, origins, topics, offsets, backlog, startedAt, expiredBefore);
    }

    public Reader with(NumberedTopic topic) {
      return new Reader(
          topicId,
          origins,
          Stream.concat(topics.stream(), Stream.of(topic)).distinct().toList(),
          start,
          backlog,
          startedAt,
          expiredBefore);
    }
  }

  public static History empty(TableKey key) {
    return new History(
        key.pipeline(), key.table(), List.of(), List.of(), List.of(), Set.of(), Reader.NONE);
  }

  public TableKey key() {
    return new TableKey(pipeline, table);
  }

  /**
   * Returns a history of all the events that layout 1 has stored for a topic since a wall-clock
   * time.
   */
  public static History ofLayout1(StoredStream stream, long since) {
    return empty(TableKey.first(stream.pipeline()))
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

  /** Whether this is the history of a keyed table. */
  public boolean keyed() {
    return streams.stream().anyMatch(stream -> stream.keyed() != null);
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
   * Returns the stream with a row's number and topic, or null if this history lacks it. The row
   * does not necessarily count. This is on the per-event path.
   */
  public @Nullable StoredStream streamOf(int number, String topic) {
    for (int i = streams.size() - 1; i >= 0; i--) {
      if (streams.get(i).holds(number, topic)) {
        return streams.get(i);
      }
    }
    return null;
  }

  /** Whether the row at this position counts. The stream must be one of this history's. */
  public boolean includes(StoredStream stream, Position position) {
    if (stream.backfilled()) {
      return true;
    }
    Segment deciding = deciding(stream.origin(), position.partition(), position.offset());
    return deciding == null
        ? stream.pipeline().equals(pipeline)
        : deciding.stream() == stream.id() || deciding.stream() == Segment.ANY_STREAM;
  }

  /** Returns the offsets up to which the origin has been read. */
  public Map<Integer, Long> reached(String origin) {
    return segments.stream()
        .filter(segment -> segment.origin().equals(origin))
        .map(Segment::to)
        .reduce(Map.of(), Offsets::max);
  }

  /** Like {@link #reached}, but also has each partition in which the job has only started. */
  public Map<Integer, Long> begun(String origin) {
    return origin.equals(origin()) ? Offsets.max(reached(origin), reader.start()) : reached(origin);
  }

  /** Returns the offsets below which the origin's unread records are recorded as gaps. */
  public Map<Integer, Long> skipped(String origin) {
    return gaps.stream()
        .filter(gap -> gap.origin().equals(origin))
        .map(Gap::upTo)
        .reduce(Map.of(), Offsets::max);
  }

  /**
   * Returns the partitions that have an offset from {@code from} up to {@code to} which no segment
   * or gap covers.
   */
  public Set<Integer> unread(String origin, Map<Integer, Long> from, Map<Integer, Long> to) {
    Map<Integer, Long> lowest = Offsets.max(from, skipped(origin));
    return to.keySet().stream()
        .filter(
            partition ->
                boundaries(
                        origin, partition, Offsets.at(lowest, partition), Offsets.at(to, partition))
                    .anyMatch(offset -> deciding(origin, partition, offset) == null))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /**
   * Returns the segments that decide at least one offset of the origin from {@code from} up to
   * {@code to}.
   */
  public List<Segment> counting(String origin, Map<Integer, Long> from, Map<Integer, Long> to) {
    return to.keySet().stream()
        .flatMap(
            partition ->
                boundaries(
                        origin, partition, Offsets.at(from, partition), Offsets.at(to, partition))
                    .mapToObj(offset -> Optional.ofNullable(deciding(origin, partition, offset))))
        .flatMap(Optional::stream)
        .distinct()
        .toList();
  }

  /**
   * Returns a copy whose open last segment ends at these offsets, or at its recorded offsets where
   * those are higher.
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
   * Returns a copy with these segments appended. It drops the segments that later ones have
   * replaced completely.
   */
  public History then(List<Segment> more) {
    History all =
        withSegments(
            Stream.concat(
                    segments.stream().filter(segment -> !more.contains(segment)), more.stream())
                .toList());
    // An open segment replaces older segments only as far as it has actually read.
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

  /** Returns a copy in which the origin has never been read. */
  public History without(String origin) {
    return new History(
        pipeline,
        table,
        streams.stream().filter(stream -> !stream.origin().equals(origin)).toList(),
        segments.stream().filter(segment -> !segment.origin().equals(origin)).toList(),
        gaps.stream().filter(gap -> !gap.origin().equals(origin)).toList(),
        corrections,
        reader);
  }

  public History withStreams(List<StoredStream> all) {
    return new History(pipeline, table, all, segments, gaps, corrections, reader);
  }

  public History with(StoredStream stream) {
    return withStreams(Stream.concat(streams.stream(), Stream.of(stream)).distinct().toList());
  }

  public History with(Gap gap) {
    return new History(
        pipeline,
        table,
        streams,
        segments,
        Stream.concat(gaps.stream(), Stream.of(gap)).toList(),
        corrections,
        reader);
  }

  public History with(Reader other) {
    return new History(pipeline, table, streams, segments, gaps, corrections, other);
  }

  public History withCorrections(Set<SourceChange> all) {
    return new History(pipeline, table, streams, segments, gaps, all, reader);
  }

  public History withSegments(List<Segment> all) {
    return new History(pipeline, table, streams, all, gaps, corrections, reader);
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

  /**
   * Returns the first offset of a range, and the offsets in it at which a segment starts or ends.
   */
  private LongStream boundaries(String origin, int partition, long from, long to) {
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
