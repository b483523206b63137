package dev.footfall.pipeline.deadletter;

import static java.util.stream.Collectors.joining;

import dev.footfall.store.meta.ReaderEpochs;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rejections behind a dead letter, or behind the copy sent from it: the original's, then those
 * of its earlier copies, all in one partition. A rejection stands until its offset is read again.
 * Of a record's trails, those that stand are prefixes of one another, so one copy at most counts.
 *
 * <p>As text, each step is {@code offset:id}, with spaces between them.
 */
public record ResendHistory(List<Step> steps) {
  /** The trail of a record that is not a copy. */
  public static final ResendHistory NONE = new ResendHistory(List.of());

  private static final Pattern STEP = Pattern.compile("(\\d{1,18}):([\\w-]+)");

  /** A rejection at an offset, by one of the {@link ReaderEpochs}. */
  public record Step(long offset, String reading) {}

  /** Text that is not a trail gives {@link #NONE}. */
  public static ResendHistory parse(@Nullable String text) {
    if (text == null) {
      return NONE;
    }
    List<Step> steps = new ArrayList<>();
    for (String word : text.split(" ", -1)) {
      Matcher step = STEP.matcher(word);
      if (!step.matches()) {
        return NONE;
      }
      steps.add(new Step(Long.parseLong(step.group(1)), step.group(2)));
    }
    return new ResendHistory(List.copyOf(steps));
  }

  public boolean isEmpty() {
    return steps.isEmpty();
  }

  /** This trail, and then a rejection at the offset. */
  public ResendHistory then(long offset, ReaderEpochs readings) {
    return new ResendHistory(
        Stream.concat(steps.stream(), Stream.of(new Step(offset, readings.idAt(offset)))).toList());
  }

  /** Whether each of these rejections is part of the state of the pipeline with these readings. */
  public boolean standsIn(ReaderEpochs readings) {
    return steps.stream().allMatch(step -> step.reading().equals(readings.idAt(step.offset())));
  }

  /** The original's offset, for the record with this trail that lies at the given one. */
  public long firstOffset(long offset) {
    return steps.isEmpty() ? offset : steps.get(0).offset();
  }

  @Override
  public String toString() {
    return steps.stream().map(step -> step.offset() + ":" + step.reading()).collect(joining(" "));
  }
}
