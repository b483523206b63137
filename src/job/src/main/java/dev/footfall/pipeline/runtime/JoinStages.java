package dev.footfall.pipeline.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.text.FormatOptions;
import dev.footfall.feature.Definitions;
import dev.footfall.schema.EventTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Divides the joins among the job's join operators. Stage n makes the n-th join of every event
 * table, and keeps the versions of the keyed tables that those joins read.
 */
public final class JoinStages {
  private JoinStages() {}

  public static int count(Definitions definitions) {
    return definitions.tables().stream().mapToInt(table -> table.joins().size()).max().orElse(0);
  }

  /** Returns the indexes of the keyed tables that a stage keeps. */
  public static Set<Integer> tablesAt(Definitions definitions, int stage) {
    return definitions.tables().stream()
        .filter(table -> stage < table.joins().size())
        .map(table -> definitions.indexOf(table.joins().get(stage).table().name()))
        .collect(Collectors.toSet());
  }

  /** Whether some event is joined to the table, and no view counts the table's own rows. */
  public static boolean isOnlyJoined(Definitions definitions, EventTable table) {
    return table.isJoinedBy(definitions.tables())
        && definitions.views().stream().noneMatch(view -> view.tables().contains(table.name()));
  }

  /**
   * Returns the name of a stage's state for a keyed table. It changes with the table's columns, and
   * state under a new name is filled from the stored versions.
   */
  public static String stateName(Definitions definitions, int stage, EventTable keyed) {
    List<String> computed =
        keyed.computed().stream().map(column -> column.value().canonical()).toList();
    Map<String, String> functions = new TreeMap<>(definitions.functions());
    functions.keySet().removeIf(type -> !computed.toString().contains(type));
    List<Object> parts =
        List.of(
            keyed.fields().stream().map(field -> field.source() + " " + field.type()).toList(),
            computed,
            functions,
            keyed.zone().getId(),
            new TreeMap<>(FormatOptions.parsing(keyed)));
    return "versions-%s-%s-%s"
        .formatted(
            stage,
            definitions.idOf(keyed),
            UUID.nameUUIDFromBytes(parts.toString().getBytes(UTF_8)));
  }

  /** Returns the names of all the stages' states for a keyed table. */
  public static List<String> stateNames(Definitions definitions, EventTable keyed) {
    return IntStream.range(0, count(definitions))
        .filter(stage -> tablesAt(definitions, stage).contains(definitions.indexOf(keyed.name())))
        .mapToObj(stage -> stateName(definitions, stage, keyed))
        .toList();
  }
}
