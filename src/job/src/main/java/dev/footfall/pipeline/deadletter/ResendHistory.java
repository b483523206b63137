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
 * Lists each rejection of a record, with the offset and the reader epoch that rejected it. A reader
 * epoch is the reading of a partition by one start of the job. Every dead letter carries this
 * history, and so does a copy that is resent from it.
 *
 * <p>The first step is the rejection of the original record, and any later steps are rejections of
 * its resent copies. All the offsets are in the same partition.
 *
 * <p>A rejection is valid until the job restarts at or before its offset. The job then decides on
 * that record again, and ignores copies that were resent from the old rejection. Of any two valid
 * histories of a record, one is a prefix of the other, so the record counts at most once.
 *
 * <p>In a Kafka header, each step is written as {@code offset:epochId}, with spaces between the
 * steps.
 */
public record ResendHistory(List<Step> steps) {
  /** The history of a record that is not a resent copy. */
  public static final ResendHistory NONE = new ResendHistory(List.of());

  private static final Pattern STEP = Pattern.compile("(\\d{1,18}):([\\w-]+)");

  /** A rejection of the record at an offset, by one of the partition's {@link ReaderEpochs}. */
  public record Step(long offset, String epochId) {}

  /** Parses a header's text. Returns {@link #NONE} if the text is null or malformed. */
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

  /** Returns this history with a rejection at the offset appended. */
  public ResendHistory then(long offset, ReaderEpochs epochs) {
    return new ResendHistory(
        Stream.concat(steps.stream(), Stream.of(new Step(offset, epochs.idAt(offset)))).toList());
  }

  /**
   * Returns whether every rejection is still valid, which means that its offset still belongs to
   * the reader epoch that rejected it.
   */
  public boolean isValidIn(ReaderEpochs epochs) {
    return steps.stream().allMatch(step -> step.epochId().equals(epochs.idAt(step.offset())));
  }

  /**
   * Returns the offset of the original record, given the offset of the record that carries this
   * history.
   */
  public long firstOffset(long offset) {
    return steps.isEmpty() ? offset : steps.get(0).offset();
  }

  @Override
  public String toString() {
    return steps.stream().map(step -> step.offset() + ":" + step.epochId()).collect(joining(" "));
  }
}
