package dev.footfall.skew;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Guesses which events a sum lacks, from the amount that it lacks. Many choices of events give the
 * same amount, so this gets much further than trying each choice.
 */
final class MissingAmount {
  private static final int MAX_AMOUNTS = 20_000;

  /** Amounts that agree to this many parts of 1 count as equal. */
  private static final double RESOLUTION = 1e6;

  /** The last changes of one lane, added to a choice from the earlier lanes. */
  private record Choice(double amount, List<Change> changes, @Nullable Choice earlier) {}

  private MissingAmount() {}

  /** Returns a last part of each lane such that their effects add up to the amount, or null. */
  static @Nullable List<Change> find(
      double amount, List<List<Change>> lanes, ToDoubleFunction<Change> effect) {
    Map<Long, Choice> choices = new HashMap<>(Map.of(0L, new Choice(0, List.of(), null)));
    for (List<Change> lane : lanes) {
      List<Choice> earlier = List.copyOf(choices.values());
      double ofLane = 0;
      for (int first = lane.size() - 1; first >= 0; first--) {
        ofLane += effect.applyAsDouble(lane.get(first));
        for (Choice choice : earlier) {
          double sum = choice.amount() + ofLane;
          if (choices.size() < MAX_AMOUNTS || Math.abs(key(sum) - key(amount)) <= 1) {
            choices.putIfAbsent(
                key(sum), new Choice(sum, lane.subList(first, lane.size()), choice));
          }
        }
      }
    }
    return LongStream.rangeClosed(key(amount) - 1, key(amount) + 1)
        .mapToObj(choices::get)
        .filter(Objects::nonNull)
        .findFirst()
        .map(MissingAmount::changes)
        .orElse(null);
  }

  private static List<Change> changes(Choice last) {
    List<Change> all = new ArrayList<>();
    for (Choice choice = last; choice != null; choice = choice.earlier()) {
      all.addAll(choice.changes());
    }
    return all;
  }

  private static long key(double amount) {
    return Math.round(amount * RESOLUTION);
  }
}
