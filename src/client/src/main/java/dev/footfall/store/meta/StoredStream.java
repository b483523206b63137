package dev.footfall.store.meta;

import dev.footfall.schema.EventTable;
import java.io.Serializable;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A set of stored events with one source, one writer and one way of reading: what a pipeline has
 * read from a topic under one form of its table, or what one backfill has loaded. Every event's row
 * key has its stream's number, so streams never overwrite one another. It is stored as JSON.
 *
 * @param origin names the log that the events' positions refer to. Two rows with one origin and
 *     position are the same record. A topic that is made anew is another origin
 * @param reading null for events of layout 1 whose definitions are not known
 * @param knownLoads the backfills whose events the writing job did not store again
 * @param load null for a topic's stream
 */
public record StoredStream(
    int id,
    String pipeline,
    String topic,
    String origin,
    @Nullable ParsingRules reading,
    Set<Integer> knownLoads,
    @Nullable Load load)
    implements Serializable {
  /** The highest stream number. An event's row key has four hex digits for it. */
  public static final int MAX_ID = 0xffff;

  /** The numbers under which the rows of layout 1 are read: a topic's, and its backfill's. */
  public static final int LAYOUT_1 = 0;

  public static final int LAYOUT_1_LOAD = -1;

  /** The partition in the positions of backfilled events. */
  public static final int LOAD_PARTITION = -1;

  /**
   * What is known of a backfill.
   *
   * @param source loads with one source may overlap, and identical events in them are the same
   *     event
   * @param cutOver all its events are earlier
   * @param first the time of its oldest event, and {@code last} that of its newest
   * @param at the wall time from which its events' TTL counts
   * @param finished whether HBase has all its rows. Until then nothing reads them
   */
  public record Load(String source, long cutOver, long first, long last, long at, boolean finished)
      implements Serializable {
    public static final String USUAL_SOURCE = "default";

    /** Layout 1 does not say how far back a backfill reaches. */
    public static Load ofLayout1(long cutOver, long at) {
      return new Load(USUAL_SOURCE, cutOver, 0, cutOver - 1, at, true);
    }
  }

  /** What layout 1 holds of a topic. */
  public static StoredStream ofLayout1(
      String pipeline, String topic, @Nullable ParsingRules reading) {
    return new StoredStream(
        LAYOUT_1, pipeline, topic, layout1Origin(topic), reading, Set.of(LAYOUT_1_LOAD), null);
  }

  public static StoredStream ofLayout1Load(
      String topic, @Nullable ParsingRules reading, Load load) {
    return new StoredStream(
        LAYOUT_1_LOAD, "", topic, layout1LoadOrigin(topic), reading, Set.of(), load);
  }

  public static String layout1Origin(String topic) {
    return "layout 1: " + topic;
  }

  public static String layout1LoadOrigin(String topic) {
    return "layout 1 load: " + topic;
  }

  /** Whether the row is one of this stream's. Rows of layout 1 are told apart by their topic. */
  public boolean holds(int number, String rowTopic) {
    return id == number && (id > LAYOUT_1 || topic.equals(rowTopic));
  }

  public boolean backfilled() {
    return load != null;
  }

  /** Whether its events may be stored under the users that the table gives them. */
  public boolean sharesUsers(EventTable table) {
    return reading == null || reading.user().equals(table.identifier(EventTable.USER_ID));
  }

  /** Whether two of its events with one user, id and time would be one event. */
  public boolean dropsDuplicates() {
    return reading == null || reading.duplicateMillis() > 0;
  }

  public StoredStream numbered(int number) {
    return new StoredStream(
        number,
        pipeline,
        topic,
        load == null ? origin : "load " + number,
        reading,
        knownLoads,
        load);
  }
}
