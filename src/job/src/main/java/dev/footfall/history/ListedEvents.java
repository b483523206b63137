package dev.footfall.history;

import dev.footfall.event.EventRow;
import dev.footfall.feature.Branch;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.Join;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Counts the events and rows that contribute to one measure, and keeps the newest of them. */
final class ListedEvents {
  /** A keyed table's row has a time of its own, which is not that of its version. */
  private record Timed(long time, PastEvent event) {}

  private static final Comparator<Timed> NEWEST_FIRST =
      Comparator.comparingLong(Timed::time).reversed();

  final int measure;
  private final int listed;
  private final List<Timed> newest = new ArrayList<>();
  private long count;

  ListedEvents(int measure, int listed) {
    this.measure = measure;
    this.listed = listed;
  }

  void add(PastEvent event, long time) {
    count++;
    newest.add(new Timed(time, event));
    if (newest.size() > 2L * listed) {
      trim();
    }
  }

  Explanation.Counted counted(Definitions definitions, View view) {
    trim();
    return new Explanation.Counted(
        count,
        newest.stream()
            .map(Timed::event)
            .map(
                event ->
                    new Explanation.Listed(
                        event.stored().inTable(event.table()), joined(event, definitions, view)))
            .toList());
  }

  private void trim() {
    newest.sort(NEWEST_FIRST);
    newest.subList(Math.min(listed, newest.size()), newest.size()).clear();
  }

  private static List<Explanation.Seen> joined(
      PastEvent event, Definitions definitions, View view) {
    EventRow row = Objects.requireNonNull(event.row());
    List<Explanation.Seen> seen = new ArrayList<>();
    Map<String, Integer> uses = new HashMap<>();
    for (Join join :
        Join.readBy(
            view.branchesOf(event.table()).stream().flatMap(Branch::expressions),
            definitions.table(event.table()).joins())) {
      int use = uses.merge(join.table().name(), 1, Integer::sum);
      String table = join.table().name() + (use == 1 ? "" : "#" + use);
      if (row.cells()[join.matchedCell()] == null) {
        seen.add(new Explanation.Seen(new Column(table, ValueType.STRING), null));
        continue;
      }
      for (Join.Cell cell : join.columns()) {
        String name = table + "." + join.table().columns().get(cell.column()).name();
        seen.add(new Explanation.Seen(new Column(name, cell.type()), row.cells()[cell.cell()]));
      }
    }
    return seen;
  }
}
