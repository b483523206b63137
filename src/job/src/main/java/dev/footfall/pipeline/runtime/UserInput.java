package dev.footfall.pipeline.runtime;

import dev.footfall.store.meta.HistoryExtent;

/** What reaches the stage keyed by user. */
public sealed interface UserInput permits EvaluatedEvent, UserInput.ForView, UserInput.Start {
  String user();

  /**
   * Something other than a live event, for the view at a place in the definitions.
   *
   * @param user what it is routed by: its key, if the view is keyed by user
   */
  record ForView(String user, int view, WindowInput input) implements UserInput {}

  /**
   * What the state has counted. Each intake task sends it to every key group before its first
   * record.
   *
   * @param user the key group's anchor
   * @param idsSince the wall time from which the job has remembered ids
   * @param storedUntil the job has counted events up to this time whose ids it never remembered
   */
  record Start(String user, HistoryExtent held, long idsSince, long storedUntil)
      implements UserInput {}
}
