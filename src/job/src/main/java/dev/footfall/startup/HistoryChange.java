package dev.footfall.startup;

import dev.footfall.config.Settings;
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
 * What a job's start does to its pipeline's history, worked out but not yet on record.
 *
 * @param past the history up to the start, with no open segment
 * @param origin that of the topic which the job reads
 * @param from the offsets from which the job's stream takes over
 * @param resumes whether the job goes on from saved offsets
 * @param setAside the history that the pipeline gives up, if it starts anew on another topic
 */
record HistoryChange(
    History past,
    String origin,
    History.Reader reader,
    Map<Integer, Long> from,
    boolean resumes,
    @Nullable History setAside) {
  /** The stored events that the job does not get from the topic. */
  HistoryExtent stored() {
    Set<String> others = new TreeSet<>(HistoryExtent.all(past).whole());
    others.remove(origin);
    return new HistoryExtent(others, origin, reader.start());
  }

  HistoryChange with(History other) {
    return new HistoryChange(other, origin, reader, from, resumes, setAside);
  }

  void record(Store store, EventTable table, Settings settings) {
    Histories histories = store.catalog().histories();
    Set<Integer> loads = past.loads().stream().map(StoredStream::id).collect(Collectors.toSet());
    StoredStream wanted =
        new StoredStream(
            0,
            past.pipeline(),
            table.topic(),
            origin,
            ParsingRules.of(table, settings),
            loads,
            null);
    StoredStream stream =
        past.streams().stream()
            .filter(
                known ->
                    known.id() > StoredStream.LAYOUT_1 && known.equals(wanted.numbered(known.id())))
            .findFirst()
            .orElseGet(() -> histories.open(wanted));
    if (setAside != null) {
      histories.setAside(setAside);
    }
    histories.record(reading(stream.id()).with(stream).with(reader));
    if (!resumes
        || Offsets.exceeds(Offsets.of(store.catalog().heartbeats(past.pipeline())), from)) {
      // The rows are behind until the job has caught up, and its heartbeats must not say otherwise.
      store.catalog().forgetHeartbeats(past.pipeline());
    }
  }

  /** The past, with an open segment of the stream. */
  History reading(int stream) {
    Optional<Segment> goesOn =
        past.last()
            .filter(
                last ->
                    resumes
                        && last.stream() == stream
                        && !Offsets.exceeds(last.from(), reader.start())
                        && !Offsets.exceeds(reader.start(), Offsets.max(last.to(), last.from())));
    if (goesOn.isEmpty()) {
      List<Segment> added = new ArrayList<>();
      if (!from.equals(reader.start())) {
        // The saved offsets are not known, but lie between the last heartbeat and the topic's end.
        added.add(
            new Segment(
                Segment.ANY_STREAM,
                origin,
                past.reached(origin),
                from,
                Segment.End.EXACT,
                reader.startedAt()));
      }
      added.add(new Segment(stream, origin, from, Map.of(), Segment.End.OPEN, reader.startedAt()));
      return past.then(added);
    }
    List<Segment> segments = new ArrayList<>(past.segments());
    segments.set(segments.size() - 1, goesOn.get().endingAt(goesOn.get().to(), Segment.End.OPEN));
    return past.withSegments(segments).then(List.of());
  }
}
