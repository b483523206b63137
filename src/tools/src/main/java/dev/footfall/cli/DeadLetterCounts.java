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

/** Dead letters counted by reason and state. */
final class DeadLetterCounts {
  private final Map<String, Map<State, Long>> reasons = new TreeMap<>();
  private long total;

  void add(StoredDeadLetter letter, State state) {
    reasons
        .computeIfAbsent(letter.reason(), unused -> new EnumMap<>(State.class))
        .merge(state, 1L, Long::sum);
    total++;
  }

  long total() {
    return total;
  }

  long total(State state) {
    return reasons.values().stream().mapToLong(states -> states.getOrDefault(state, 0L)).sum();
  }

  /** A line for each reason, as JSON or under a heading. */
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
    return ValueJson.line(
        json -> {
          json.writeStartObject();
          json.writeStringField("reason", reason);
          for (State state : State.values()) {
            json.writeNumberField(state.code(), states.getOrDefault(state, 0L));
          }
          json.writeEndObject();
        });
  }
}
