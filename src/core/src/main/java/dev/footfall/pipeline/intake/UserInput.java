package dev.footfall.pipeline.intake;

import dev.footfall.pipeline.view.WindowInput;

/** What reaches the stage keyed by user. */
public sealed interface UserInput permits Admitted, UserInput.ForView {
  String user();

  /**
   * Something other than a live event, for the view at a place in the definitions.
   *
   * @param user what it is routed by: its key, if the view is keyed by user
   */
  record ForView(String user, int view, WindowInput input) implements UserInput {}
}
