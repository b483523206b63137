package dev.footfall.pipeline.runtime;

import dev.footfall.event.JoinedRow;
import dev.footfall.store.meta.HistoryExtent;
import java.util.Map;

/** A record that the intake operator sends to the user operator, keyed by {@link #user}. */
public sealed interface UserInput
    permits EvaluatedEvent,
        UserInput.ForView,
        UserInput.Start,
        UserInput.StoredRow,
        UserInput.Joined,
        JoinInput {
  String user();

  /**
   * A fill's record or signal, which the user operator forwards to the view at an index in the
   * definitions.
   *
   * @param user the routing key. If the view is keyed by user, this must be the input's own key.
   */
  record ForView(String user, int view, WindowInput input) implements UserInput {}

  /** A key's newest stored version, which a fill has read for the views over its table. */
  record StoredRow(EvaluatedEvent version) implements UserInput {
    @Override
    public String user() {
      return version.user();
    }
  }

  /** What a stored event has seen through joins during a fill, to be stored with it. */
  @SuppressWarnings("ArrayRecordComponent")
  record Joined(String user, byte[] rowKey, long cellTimestamp, Map<String, JoinedRow> rows)
      implements UserInput {}

  /**
   * Tells the duplicate check which stored events the job's state has counted. Each intake task
   * sends one for each table to every key group before its first record.
   *
   * @param user the key group's anchor
   * @param table the index of the event table in the definitions
   * @param held the part of the history that the state has counted
   * @param idsSince the wall time since which the job has remembered event ids
   * @param storedUntil an upper bound on the time of counted events whose ids the job never
   *     remembered
   * @param filling whether a fill has some of the table's stored rows still to send
   */
  record Start(
      String user, int table, HistoryExtent held, long idsSince, long storedUntil, boolean filling)
      implements UserInput {}
}
