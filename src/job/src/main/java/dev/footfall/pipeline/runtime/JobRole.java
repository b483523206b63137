package dev.footfall.pipeline.runtime;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Says which HBase tables a job writes, and which other pipeline it relies on for the rest. The
 * same operators run in a pipeline's job, in SQL queries and in {@code footfall compute}, and they
 * consult the role wherever those differ.
 *
 * @param ownsViews whether the job's views are installed, so that the job writes their tables
 * @param emitsEvents whether the job outputs the accepted events. If not, {@code
 *     FeatureGraph.events} is empty.
 * @param host the pipeline that stores the events and dead letters, if that is another pipeline
 */
public record JobRole(boolean ownsViews, boolean emitsEvents, @Nullable String host)
    implements Serializable {
  /** The role of a job that neither reads nor writes HBase, such as {@code footfall compute}. */
  public static final JobRole NO_TABLES = new JobRole(false, false, null);

  /** The role of a pipeline that stores its own events, dead letters and views. */
  public static final JobRole STANDALONE = new JobRole(true, true, null);

  /** Returns the role of a pipeline that stores only its views, and uses its host's events. */
  public static JobRole guestOf(String host) {
    return new JobRole(true, false, host);
  }

  /** Returns the role of a SQL query that computes a view and stores nothing. */
  public static JobRole viewQuery(String host) {
    return new JobRole(false, false, host);
  }

  /** Returns the role of a SQL query that outputs the accepted events and stores nothing. */
  public static JobRole eventQuery(String host) {
    return new JobRole(false, true, host);
  }

  /** Returns whether the job uses HBase at all, if only to read its host's tables. */
  public boolean hasTables() {
    return ownsViews || host != null;
  }

  /** Returns whether the job stores the events, and so maintains its pipeline's history. */
  public boolean ownsHistory() {
    return ownsViews && host == null;
  }
}
