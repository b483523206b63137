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
 * The options that the user gave for one start of a job.
 *
 * @param start where to start in a topic that the pipeline has not read before: {@code earliest},
 *     {@code latest}, {@code same-offsets} or a time. Null if the option was not given
 * @param acceptLoss whether to continue even if values or records would be lost permanently
 * @param rebuilt the views whose state is to be rebuilt from the stored events
 */
public record StartOptions(@Nullable String start, boolean acceptLoss, List<String> rebuilt) {
  public static final StartOptions DEFAULT = new StartOptions(null, false, List.of());

  static final String EARLIEST = "earliest";
  static final String LATEST = "latest";

  /**
   * Says that the topic is a copy of the pipeline's last topic, in which every record has kept its
   * partition and offset.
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

  /** Returns {@code start} in epoch milliseconds, if it is a time. */
  Optional<Long> startTime(ZoneId zone) {
    return time(start, zone);
  }

  /**
   * Throws unless the user has passed {@code --accept-loss}.
   *
   * @param loss a message that says what would be lost, and what the user can do instead
   */
  void requireLossAccepted(String loss) {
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
