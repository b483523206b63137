package dev.footfall.cli;

import static java.util.stream.Collectors.joining;

import dev.footfall.pipeline.deadletter.DeadLetters.State;
import dev.footfall.pipeline.deadletter.StoredDeadLetter;
import dev.footfall.value.ValueJson;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Counts dead letters by rejection reason and state, and formats the counts as a table or as JSON.
 */
final class DeadLetterCounts {
  private final Map<String, Map<State, Long>> reasons = new TreeMap<>();
  private long total;

  void add(StoredDeadLetter deadLetter, State state) {
    reasons
        .computeIfAbsent(deadLetter.reason(), unused -> new EnumMap<>(State.class))
        .merge(state, 1L, Long::sum);
    total++;
  }

  long total() {
    return total;
  }

  long total(State state) {
    return reasons.values().stream().mapToLong(states -> states.getOrDefault(state, 0L)).sum();
  }

  /** Returns one line for each reason: a JSON object, or a table row below a heading. */
  List<String> lines(boolean json) {
    List<String> lines = new ArrayList<>();
    if (!json && total > 0) {
      lines.add(row("reason", State::code));
    }
    reasons.forEach(
        (reason, states) ->
            lines.add(
                json
                    ? json(reason, states)
                    : row(
                        Listing.text(reason),
                        state -> "%,d".formatted(states.getOrDefault(state, 0L)))));
    return lines;
  }

  private static String row(String first, Function<State, String> cell) {
    return Stream.of(State.values())
        .map(state -> "%16s".formatted(cell.apply(state)))
        .collect(joining("", "%-16s".formatted(first), ""));
  }

  private static String json(String reason, Map<State, Long> states) {
    return ValueJson.object(
        json -> {
          json.writeStringField("reason", reason);
          for (State state : State.values()) {
            json.writeNumberField(state.code(), states.getOrDefault(state, 0L));
          }
        });
  }
}
