package dev.footfall.job;

import dev.footfall.FootfallException;
import java.util.List;

/**
 * What the user has said about one start of a job.
 *
 * @param acceptLoss whether to go on even if values or records are lost for good
 * @param rebuilt the views whose state is to be built anew from stored events
 */
public record StartOptions(boolean acceptLoss, List<String> rebuilt) {
  public static final StartOptions USUAL = new StartOptions(false, List.of());

  /**
   * Throws, unless the loss is accepted. The message says what would be lost, and what else can be
   * done.
   */
  void refuse(String loss) {
    if (!acceptLoss) {
      throw new FootfallException(loss + " To go on all the same, add --accept-loss.");
    }
  }
}
