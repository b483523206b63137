package dev.footfall.testing;

import dev.footfall.eval.EventEvaluator;
import dev.footfall.eval.KeyVersions;
import dev.footfall.eval.ViewInput;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.JoinedRow;
import dev.footfall.event.Position;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Join;
import dev.footfall.window.RowChange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The versions that a {@link FeatureDriver} has been sent for one keyed table. */
final class KeyedTable {
  /** What a version changes for one key of the view at this index. */
  record ViewChange(int view, RowChange change) {}

  private record Target(int view, String key) {}

  private final EventTable table;
  private final EventEvaluator evaluator;
  private final Map<String, KeyVersions> byKey = new HashMap<>();
  private long offset;

  KeyedTable(EventTable table, EventEvaluator evaluator) {
    this.table = table;
    this.evaluator = evaluator;
  }

  /** Adds a version, which changes nothing if its key has a newer one. */
  List<ViewChange> add(EventRow version) {
    KeyVersions versions = byKey.computeIfAbsent(version.user(), unused -> new KeyVersions());
    Event before = versions.newest();
    Event added = versions.add(version.toEvent(table, new Position(0, offset++), 0));
    if (!added.equals(versions.newest())) {
      return List.of();
    }
    Map<Target, List<RowChange.Part>> parts = new LinkedHashMap<>();
    if (before != null) {
      collect(before, false, parts);
    }
    collect(added, true, parts);
    List<ViewChange> changes = new ArrayList<>();
    parts.forEach(
        (target, its) ->
            changes.add(
                new ViewChange(target.view(), new RowChange(target.key(), added.time(), its))));
    return changes;
  }

  /** Returns what an event of this time sees, given the versions so far. */
  JoinedRow lookUp(Join join, String key, long time) {
    KeyVersions versions = byKey.get(key);
    Event found = versions == null ? null : versions.at(time);
    return found == null || isDeletion(found)
        ? JoinedRow.NONE
        : JoinedRow.of(join, found.order(), row(found).cells());
  }

  /** Returns the columns of a key's row by name, which are NULL if it has no row. */
  Map<String, @Nullable Object> current(String key) {
    KeyVersions versions = byKey.get(key);
    Event found = versions == null ? null : versions.newest();
    List<Column> columns = table.columns();
    return FeatureDriver.byName(
        columns,
        found == null || isDeletion(found) ? new Object[columns.size()] : row(found).cells());
  }

  private static boolean isDeletion(Event version) {
    return Objects.requireNonNull(version.version()).deleted();
  }

  private void collect(Event version, boolean enters, Map<Target, List<RowChange.Part>> parts) {
    for (ViewInput each : evaluator.project(row(version)).inputs()) {
      parts
          .computeIfAbsent(new Target(each.view(), each.input().key()), unused -> new ArrayList<>())
          .add(new RowChange.Part(each.input(), enters, null, version.time()));
    }
  }

  private EventRow row(Event version) {
    return FeatureDriver.accepted(evaluator.decoder().decode(version), version.values().toString())
        .get(0);
  }
}
