package dev.footfall.pipeline.runtime;

import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.source.SourceStart;
import dev.footfall.pipeline.topic.TableTopics;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.Offsets;
import dev.footfall.store.meta.TableKey;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Says where a job starts when it has no saved state. The position is worked out once, when the job
 * is submitted.
 *
 * @param tables in the order of the definitions, or empty if the job has no stored events
 * @param clock where the as-of time of the views starts
 */
public record StartPosition(List<TableStart> tables, ViewClock.Anchor clock)
    implements Serializable {
  /** The position of a job that has no stored events, and so takes everything from its source. */
  public static final StartPosition BEGINNING = new StartPosition(List.of(), ViewClock.Anchor.NONE);

  /** Returns the position that a standalone pipeline's histories record. They must exist. */
  public static StartPosition recorded(Definitions definitions, Settings settings) {
    try (Topics topics = new Topics(settings);
        Store store = Store.open(settings)) {
      List<TableStart> tables = new ArrayList<>();
      for (EventTable table : definitions.tables()) {
        History history =
            store
                .catalog()
                .histories()
                .recorded(new TableKey(definitions.pipeline(), definitions.idOf(table)))
                .orElseThrow();
        tables.add(
            TableStart.at(
                history.reader().start(), history, TableTopics.of(topics, table, history)));
      }
      return new StartPosition(tables, ViewClock.Anchor.NONE);
    }
  }

  /**
   * Returns the position up to which a host has stored the tables' events, according to the host's
   * heartbeats. Views that start there read as little as possible from Kafka.
   */
  public static StartPosition latestOf(String host, Settings settings, List<EventTable> events) {
    try (Topics topics = new Topics(settings);
        Store store = Store.open(settings)) {
      List<TableStart> tables = new ArrayList<>();
      ViewClock.Anchor clock = ViewClock.Anchor.NONE;
      for (EventTable table : events) {
        History history = store.catalog().histories().of(host, table);
        TableTopics log = TableTopics.of(topics, table, history);
        Map<Integer, Long> offsets = Offsets.max(log.earliestOffsets(), history.reader().start());
        Map<Integer, Long> ends = log.latestOffsets();
        for (Heartbeat beat : store.catalog().heartbeats(history.key())) {
          if (beat.topic().equals(table.topic())
              && beat.offset() <= ends.getOrDefault(beat.partition(), -1L)) {
            offsets.computeIfPresent(
                beat.partition(), (partition, first) -> Math.max(first, beat.offset()));
            clock = clock.later(new ViewClock.Anchor(beat.clock(), beat.clockAt()));
          }
        }
        tables.add(TableStart.at(offsets, history, log));
      }
      return new StartPosition(tables, clock);
    }
  }

  /** Returns the position of the oldest records that Kafka still has and a host has not skipped. */
  public static StartPosition earliestOf(String host, Settings settings, EventTable table) {
    try (Topics topics = new Topics(settings);
        Store store = Store.open(settings)) {
      History history = store.catalog().histories().of(host, table);
      TableTopics log = TableTopics.of(topics, table, history);
      Map<Integer, Long> offsets =
          Offsets.max(log.earliestOffsets(), history.skipped(history.origin()));
      return new StartPosition(
          List.of(TableStart.at(offsets, history, log)), ViewClock.Anchor.NONE);
    }
  }

  /** Returns the start of the table at this index in the definitions. */
  public TableStart table(int index) {
    return tables.isEmpty() ? TableStart.BEGINNING : tables.get(index);
  }

  /** Drops the clock, for a bounded run whose as-of time must end just after its last event. */
  public StartPosition withNoClock() {
    return new StartPosition(tables, ViewClock.Anchor.NONE);
  }

  /** Returns this position in the form that the Kafka source needs. */
  public List<SourceStart> forSource(Definitions definitions, JobRole role) {
    return IntStream.range(0, definitions.tables().size())
        .mapToObj(i -> table(i).forSource(definitions.tables().get(i), role))
        .toList();
  }
}
