package dev.footfall.feature;

import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.Subscription;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/** Decides which of a pipeline's earlier event tables each new one continues. */
final class TableIds {
  private TableIds() {}

  /**
   * Returns an id for each table. A table continues the one that read its topic, or else the one of
   * its name, or else one that read some of its topics. If there is one table before and after,
   * both may change, as long as the primary key stays.
   */
  static List<Integer> assign(List<EventTable> tables, Manifest earlier) {
    List<BiPredicate<EventTable, Manifest.Table>> rules =
        List.of(
            (table, old) -> table.topic().equals(old.topic()),
            (table, old) -> table.name().equals(old.name()),
            (table, old) -> Subscription.overlap(table.topic(), old.topic()),
            (table, old) ->
                tables.size() == 1
                    && earlier.tables().size() == 1
                    && table.keyIdentifier().equals(old.key()));
    List<Manifest.Table> unmatched = new ArrayList<>(earlier.tables());
    Map<String, Integer> ids = new HashMap<>();
    for (BiPredicate<EventTable, Manifest.Table> rule : rules) {
      for (EventTable table : tables) {
        unmatched.stream()
            .filter(old -> !ids.containsKey(table.name()) && rule.test(table, old))
            .findFirst()
            .ifPresent(
                old -> {
                  ids.put(table.name(), old.id());
                  unmatched.remove(old);
                });
      }
    }
    int next = Math.max(earlier.names().tables(), earlier.tables().size());
    List<Integer> assigned = new ArrayList<>();
    for (EventTable table : tables) {
      Integer id = ids.get(table.name());
      assigned.add(id == null ? next++ : id);
    }
    return assigned;
  }
}
