package dev.footfall.startup;

import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Histories;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.Offsets;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.StoredStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The change that a job's start makes to the history of one event table. It is planned and checked
 * first, and takes effect only when {@link #record} is called.
 *
 * @param past the history up to the start, with no open segment
 * @param log what the job reads
 * @param reader the job's position in Kafka
 * @param from the offsets from which stored events belong to the new job's stream
 * @param resumes whether the job continues from saved offsets
 * @param setAside the history that the pipeline abandons, if it starts from scratch on another
 *     topic
 */
record HistoryChange(
    History past,
    TableLog log,
    History.Reader reader,
    Map<Integer, Long> from,
    boolean resumes,
    @Nullable History setAside) {
  String origin() {
    return log.origin();
  }

  /** Returns the stored events that the job will not read from the topic. */
  HistoryExtent stored() {
    Set<String> others = new TreeSet<>(HistoryExtent.all(past).whole());
    others.remove(origin());
    return new HistoryExtent(others, origin(), reader.start());
  }

  HistoryChange with(History other) {
    return new HistoryChange(other, log, reader, from, resumes, setAside);
  }

  void record(Store store, EventTable table) {
    Histories histories = store.catalog().histories();
    Set<Integer> loads = past.loads().stream().map(StoredStream::id).collect(Collectors.toSet());
    StoredStream wanted =
        new StoredStream(
            0,
            past.pipeline(),
            table.topic(),
            origin(),
            ParsingRules.of(table, store.settings()),
            loads,
            null);
    StoredStream stream =
        past.streams().stream()
            .filter(
                known ->
                    known.id() > StoredStream.LAYOUT_1 && known.equals(wanted.numbered(known.id())))
            // A compacted topic may have lost a key and its deletion since it was last read, and a
            // second reading may settle other version times. So it replaces the first.
            .filter(
                known ->
                    resumes || !table.keyed() || !Offsets.exceeds(past.reached(origin()), from))
            .reduce((older, newer) -> table.keyed() ? newer : older)
            .orElseGet(() -> histories.open(wanted));
    if (setAside != null) {
      histories.setAside(setAside);
    }
    histories.record(withOpenSegment(stream.id()).with(stream).with(reader));
    if (!resumes || Offsets.exceeds(Offsets.of(store.catalog().heartbeats(past.key())), from)) {
      // The rows are stale until the job has caught up, but the old heartbeats would make them look
      // current.
      store.catalog().forgetHeartbeats(past.pipeline(), beat -> beat.table() == past.table());
    } else if (log.numbered()) {
      // The job writes no heartbeats for a topic that is gone, so its old ones would look stale.
      store
          .catalog()
          .forgetHeartbeats(
              past.pipeline(),
              beat ->
                  beat.table() == past.table() && log.topics().inKafka(beat.partition()).isEmpty());
    }
  }

  /**
   * Returns the history with an open segment for the job's stream. If the job resumes the same
   * stream within its last segment, that segment is reopened. Otherwise a new segment is added.
   */
  History withOpenSegment(int stream) {
    Optional<Segment> continued =
        past.last()
            .filter(
                last ->
                    resumes
                        && last.stream() == stream
                        && !Offsets.exceeds(last.from(), reader.start())
                        && !Offsets.exceeds(reader.start(), Offsets.max(last.to(), last.from())));
    if (continued.isEmpty()) {
      List<Segment> added = new ArrayList<>();
      if (!from.equals(reader.start())) {
        // The saved offsets are unknown, but lie between the last heartbeat and the topic's end.
        // Events in that range may be stored in either stream.
        added.add(
            new Segment(
                Segment.ANY_STREAM,
                origin(),
                past.reached(origin()),
                from,
                Segment.End.EXACT,
                reader.startedAt()));
      }
      added.add(
          new Segment(stream, origin(), from, Map.of(), Segment.End.OPEN, reader.startedAt()));
      return past.then(added);
    }
    List<Segment> segments = new ArrayList<>(past.segments());
    segments.set(
        segments.size() - 1, continued.get().endingAt(continued.get().to(), Segment.End.OPEN));
    return past.withSegments(segments).then(List.of());
  }
}
