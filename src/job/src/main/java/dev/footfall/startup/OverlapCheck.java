package dev.footfall.startup;

import static java.util.stream.Collectors.joining;

import dev.footfall.FootfallException;
import dev.footfall.event.DuplicateRule;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.format.EventDecoder;
import dev.footfall.history.EventHistory;
import dev.footfall.history.PastEvent;
import dev.footfall.pipeline.topic.RecordHeaders;
import dev.footfall.pipeline.topic.TableTopics;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.event.SameContent;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.NumberedTopic;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.StoredStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Refuses a start that would count events twice. It compares the first records that the job would
 * read with the events that are already stored.
 */
record OverlapCheck(Store store, EventTable table, StartOptions options) {
  /** The smallest sample that is conclusive. Fewer records could match or differ by chance. */
  private static final int MIN_SAMPLE = 20;

  /**
   * Throws if a new topic starts with records that the pipeline has already counted, as a mirror of
   * its old topic does. {@code --start earliest} turns this check off.
   */
  void requireNoMirror(HistoryChange change) {
    List<Segment> segments = change.past().segments();
    boolean known = segments.stream().anyMatch(segment -> segment.origin().equals(change.origin()));
    if (options.startsAt(StartOptions.EARLIEST)
        || segments.isEmpty()
        || (known && !change.log().numbered())) {
      return;
    }
    TableTopics unread = change.log().topics().without(change.past().begun(change.origin()));
    EventHistory history = history(change.past());
    if (firstRecords(unread, change).stream()
            .filter(event -> isStored(event, history, false))
            .limit(MIN_SAMPLE)
            .count()
        == MIN_SAMPLE) {
      throw new FootfallException(
          "The topic %s starts with records that the pipeline has already counted, as a mirror of its old topic does. Say where to begin with --start: a time from which all records are new, same-offsets if the mirror keeps offsets%s, or earliest to count them again."
              .formatted(
                  unread.topics().stream().map(NumberedTopic::name).collect(joining(" or ")),
                  change.log().numbered() ? " and names" : ""));
    }
  }

  /**
   * Refuses the start if the topic's first records fall in a backfill's time range, and yet none of
   * them matches a backfilled event. The job drops such a record only if it matches, so these
   * events would probably count twice.
   */
  void requireMatchingBackfill(HistoryChange change) {
    List<StoredStream.Load> loads =
        change.past().loads().stream()
            .map(StoredStream::load)
            .filter(Objects::nonNull)
            .filter(load -> load.source().equals(StoredStream.Load.DEFAULT_SOURCE))
            .toList();
    if (loads.isEmpty() || change.resumes()) {
      return;
    }
    List<Event> overlap =
        firstRecords(change.log().topics(), change).stream()
            .filter(
                event ->
                    loads.stream()
                        .anyMatch(
                            load -> load.first() <= event.time() && event.time() <= load.last()))
            .toList();
    EventHistory history = history(change.past().withStreams(change.past().loads()));
    if (overlap.size() >= MIN_SAMPLE
        && overlap.stream().noneMatch(event -> isStored(event, history, true))) {
      options.requireLossAccepted(
          "The topic %s starts with %d records of days that were backfilled, and none equals a backfilled event. If the files have them in another form, such as with other times, they would count twice. Then declare event_id, or begin a new pipeline with --start at the cut-over."
              .formatted(table.topic(), overlap.size()));
    }
  }

  /**
   * Returns the first events that the job would read, except those that it can deduplicate by id.
   */
  private List<Event> firstRecords(TableTopics topics, HistoryChange change) {
    EventDecoder decoder =
        new EventDecoder(table, store.settings(), Thread.currentThread().getContextClassLoader());
    boolean byId = DuplicateRule.of(table, store.settings()).applies();
    List<Event> events = new ArrayList<>();
    topics.scan(
        change.reader().start(),
        2 * MIN_SAMPLE,
        (position, record) -> {
          for (EventRow row :
              decoder.decode(RecordHeaders.read(record), System.currentTimeMillis()).rows()) {
            if (row.id() == null || !byId) {
              events.add(row.toEvent(table, position, 0));
            }
          }
        });
    return events;
  }

  private EventHistory history(History past) {
    return new EventHistory(store, past, table, Thread.currentThread().getContextClassLoader());
  }

  private boolean isStored(Event event, EventHistory history, boolean backfilled) {
    EventSchema schema = EventSchema.of(table, store.settings());
    List<Long> times = backfilled ? SameContent.exportedTimes(event.time()) : List.of(event.time());
    try (Stream<PastEvent> stored =
        history.ofUser(event.user(), Collections.min(times), event.time() + 1)) {
      return stored
          .filter(
              other -> other.stream().backfilled() == backfilled && times.contains(other.time()))
          .anyMatch(
              other ->
                  backfilled
                      ? SameContent.mayBeExportOf(event, schema, other.stored())
                      : SameContent.matches(event, schema, other.stored()));
    }
  }
}
