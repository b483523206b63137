package dev.footfall.pipeline.intake;

import dev.footfall.pipeline.view.WindowInput;
import java.util.List;

/** What reaches the stage keyed by user. */
public sealed interface UserInput permits Admitted, UserInput.ForView, UserInput.Unseen {
  String user();

  /**
   * Something other than a live event, for the view at a place in the definitions.
   *
   * @param user what it is routed by: its key, if the view is keyed by user
   */
  record ForView(String user, int view, WindowInput input) implements UserInput {}

  /**
   * A stored event whose id the job has not met. The topic may hold a copy, and only one may count.
   *
   * @param recent whether later copies are still its duplicates
   */
  record Unseen(String user, String id, boolean recent, List<ForView> inputs)
      implements UserInput {}
}
