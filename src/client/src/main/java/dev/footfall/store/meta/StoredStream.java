package dev.footfall.store.meta;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Subscription;
import java.io.Serializable;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A set of stored events that have one source, one writer and one set of {@link ParsingRules}. It
 * is either what a pipeline has read from a topic with one version of its event table, or what one
 * backfill has loaded. Every event's row key contains its stream's number, so streams never
 * overwrite one another. It is stored as JSON.
 *
 * <p>The parsing rules are null for events of layout 1 whose definitions are not known.
 *
 * @param origin identifies the log to which the events' positions refer. Two rows with the same
 *     origin and position are the same record. A recreated topic is a new origin.
 * @param knownLoads the backfills that the writing job knew of, and whose events it did not store
 *     again
 * @param load describes the backfill; null if the stream was read from a topic
 */
public record StoredStream(
    int id,
    String pipeline,
    String topic,
    String origin,
    @JsonProperty("reading") @Nullable ParsingRules parsingRules,
    Set<Integer> knownLoads,
    @Nullable Load load)
    implements Serializable {
  /** The highest stream number. An event's row key has two bytes for the number. */
  public static final int MAX_ID = 0xffff;

  /** The stream number given to rows of layout 1 that came from a topic. */
  public static final int LAYOUT_1 = 0;

  /** The stream number given to rows of layout 1 that came from a backfill. */
  public static final int LAYOUT_1_LOAD = -1;

  /** The partition in the positions of backfilled events. */
  public static final int LOAD_PARTITION = -1;

  /**
   * Describes a backfill.
   *
   * @param source backfills with the same source may overlap, and identical events in them count
   *     once
   * @param cutOver all its events are earlier than this time
   * @param first the time of its oldest event
   * @param last the time of its newest event
   * @param at the wall-clock time from which its events' TTL counts
   * @param finished whether HBase has all its rows. Readers ignore the rows until then.
   */
  public record Load(String source, long cutOver, long first, long last, long at, boolean finished)
      implements Serializable {
    public static final String DEFAULT_SOURCE = "default";

    /** Describes a backfill of layout 1, which does not record how far back a backfill reaches. */
    public static Load ofLayout1(long cutOver, long at) {
      return new Load(DEFAULT_SOURCE, cutOver, 0, cutOver - 1, at, true);
    }
  }

  /** Returns the stream of the events that layout 1 has stored from a topic. */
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

  private static String layout1LoadOrigin(String topic) {
    return "layout 1 load: " + topic;
  }

  /**
   * Whether a row belongs to this stream. Rows of layout 1 have no stream number in their keys, so
   * their topic decides.
   */
  public boolean holds(int number, String rowTopic) {
    return id == number && (id > LAYOUT_1 || topic.equals(rowTopic));
  }

  public boolean backfilled() {
    return load != null;
  }

  public boolean finishedLoad() {
    return load != null && load.finished();
  }

  /**
   * Whether the table derives {@code user_id} and its primary key in the same way as this stream
   * did. This is assumed if the stream's rules are not known.
   */
  public boolean sharesUsers(EventTable table) {
    return parsingRules == null
        ? !table.keyed()
        : parsingRules.user().equals(table.identifier(EventTable.USER_ID))
            && parsingRules.sharesKey(table);
  }

  /** Returns the rules of the stream's primary key, or null if it holds events. */
  public ParsingRules.@Nullable Keyed keyed() {
    return parsingRules == null ? null : parsingRules.keyed();
  }

  /** Whether both streams hold versions of one topic's rows, under the same keys and owners. */
  public boolean holdsSameRowsAs(StoredStream other) {
    ParsingRules.Keyed mine = keyed();
    ParsingRules.Keyed theirs = other.keyed();
    return mine != null
        && theirs != null
        && mine.key().equals(theirs.key())
        && Objects.requireNonNull(parsingRules)
            .user()
            .equals(Objects.requireNonNull(other.parsingRules).user())
        && Subscription.overlap(topic, other.topic);
  }

  /** Returns the name of the event table that stored the events, if it is known. */
  public @Nullable String table() {
    return parsingRules == null ? null : parsingRules.table();
  }

  /**
   * Whether both streams may hold copies of one event. The tables of one file differ in name and in
   * topic.
   */
  public boolean isOfSameTable(StoredStream other) {
    return Subscription.overlap(topic, other.topic)
        || (table() != null && Objects.equals(table(), other.table()));
  }

  /** Whether two events of this stream with the same user, id and time count as one event. */
  public boolean dropsDuplicates() {
    return parsingRules == null || parsingRules.duplicateMillis() > 0;
  }

  public StoredStream numbered(int number) {
    return new StoredStream(
        number,
        pipeline,
        topic,
        load == null ? origin : "load " + number,
        parsingRules,
        knownLoads,
        load);
  }
}
