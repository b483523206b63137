package dev.footfall.startup;

import dev.footfall.FootfallException;
import dev.footfall.event.text.Instants;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said about one start of a job.
 *
 * @param start where to begin in a topic that the pipeline has not read before: one of the words
 *     below, or a time. Null if nothing was said
 * @param acceptLoss whether to go on even if values or records are lost for good
 * @param rebuilt the views whose state is to be built anew from stored events
 */
public record StartOptions(@Nullable String start, boolean acceptLoss, List<String> rebuilt) {
  public static final StartOptions USUAL = new StartOptions(null, false, List.of());

  static final String EARLIEST = "earliest";
  static final String LATEST = "latest";

  /**
   * For a copy of the pipeline's last topic in which every record has kept its partition and
   * offset.
   */
  static final String SAME_OFFSETS = "same-offsets";

  public StartOptions {
    try {
      var unused = time(start, ZoneOffset.UTC);
    } catch (FootfallException noTime) {
      throw new FootfallException(
          "--start is earliest, latest, same-offsets, or a time such as 2024-03-01T08:00, and not '"
              + start
              + "'.",
          noTime);
    }
  }

  boolean startsAt(String word) {
    return word.equalsIgnoreCase(start);
  }

  /** The start, if it is a time. */
  Optional<Long> startTime(ZoneId zone) {
    return time(start, zone);
  }

  /**
   * Throws, unless the loss is accepted. The message says what would be lost, and what else can be
   * done.
   */
  void refuse(String loss) {
    if (!acceptLoss) {
      throw new FootfallException(loss + " To go on all the same, add --accept-loss.");
    }
  }

  private static Optional<Long> time(@Nullable String start, ZoneId zone) {
    return Optional.ofNullable(start)
        .filter(text -> Stream.of(EARLIEST, LATEST, SAME_OFFSETS).noneMatch(text::equalsIgnoreCase))
        .map(text -> Instants.parse(text, zone, "--start"));
  }
}
