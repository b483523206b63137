package dev.footfall.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.Event;
import dev.footfall.event.JoinedRow;
import dev.footfall.event.Version;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.schema.Join;
import dev.footfall.schema.UserField;
import dev.footfall.schema.UserKeys;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.value.ValueText;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Clears what stored events have seen of erased users' rows through joins. */
final class SeenRows {
  /** One of an event table's joins, and the orders of the erased versions of the joined table. */
  private record Lookup(EventTable events, Join join, Set<ByteBuffer> erased) {}

  private final Map<String, Long> instants;
  private final Set<String> recorded;
  private final Set<ByteBuffer> erased = new HashSet<>();
  private final Map<String, List<Lookup>> lookups = new HashMap<>();

  /**
   * Creates a search for the rows of some users.
   *
   * @param instants each user's erasure time
   * @param recorded the ids of the joins to other users' rows, with those that have been dropped
   */
  SeenRows(Map<String, Long> instants, Set<String> recorded) {
    this.instants = instants;
    this.recorded = recorded;
  }

  /** Adds erased versions of any table. */
  void addVersions(List<StoredEvent> versions) {
    erased.addAll(orders(versions));
  }

  /** Adds a join that some pipeline has now, with the erased versions of its own table. */
  void addJoin(EventTable events, Join join, List<StoredEvent> versions) {
    lookups
        .computeIfAbsent(join.id(), id -> new ArrayList<>())
        .add(new Lookup(events, join, orders(versions)));
  }

  /** Whether an event of a user who is not erased may have seen an erased row. */
  boolean reachOtherUsers() {
    return !recorded.isEmpty();
  }

  /**
   * Returns the event as if its joins had not found the rows, with the fields that name those rows'
   * users. Returns empty if it saw no erased row.
   */
  Optional<Redaction.Redacted> apply(Event event) {
    Map<String, JoinedRow> kept = new HashMap<>(event.joined());
    Set<UserField> fields = new HashSet<>();
    event
        .joined()
        .forEach(
            (id, seen) -> {
              List<Lookup> known = lookups.getOrDefault(id, List.of());
              if (known.isEmpty() && recorded.contains(id) && mayBeErased(seen)) {
                kept.remove(id);
              }
              for (Lookup lookup : known) {
                if (isErased(seen, lookup)) {
                  fields.addAll(UserField.of(lookup.join().table()));
                  clear(lookup.join(), lookup.events(), kept);
                }
              }
            });
    return kept.equals(event.joined())
        ? Optional.empty()
        : Optional.of(new Redaction.Redacted(event.withJoined(kept), fields));
  }

  /** A later join whose key came from the row would show what the row held. */
  private static void clear(Join join, EventTable events, Map<String, JoinedRow> joined) {
    joined.replace(join.id(), JoinedRow.NONE);
    for (Join later : events.joins()) {
      if (later.keys().stream().flatMapToInt(Expression::cells).anyMatch(join::hasCell)) {
        clear(later, events, joined);
      }
    }
  }

  /** The retention may have removed the version, which is then known only by the id in it. */
  private boolean isErased(JoinedRow seen, Lookup lookup) {
    byte[] order = seen.order();
    if (order == null || lookup.erased().contains(ByteBuffer.wrap(order))) {
      return order != null;
    }
    EventTable keyed = lookup.join().table();
    @Nullable Object[] cells = new Object[lookup.events().width()];
    seen.fill(lookup.join(), cells);
    return lookup.join().columns().stream()
        .filter(column -> isUser(keyed, column.column()))
        .flatMap(column -> Stream.ofNullable(cells[column.cell()]))
        .anyMatch(
            user -> Version.timeOf(order) < instants.getOrDefault(ValueText.format(user), 0L));
  }

  /** Nothing says any longer which table a dropped join read, and no view needs its result. */
  private boolean mayBeErased(JoinedRow seen) {
    byte[] order = seen.order();
    String text = new String(seen.bytes(), UTF_8);
    return order != null
        && (erased.contains(ByteBuffer.wrap(order))
            || instants.keySet().stream().anyMatch(text::contains));
  }

  private static boolean isUser(EventTable table, int column) {
    return UserKeys.isUserColumn(table, table.columns().get(column).name());
  }

  private static Set<ByteBuffer> orders(List<StoredEvent> versions) {
    return versions.stream()
        .map(version -> ByteBuffer.wrap(version.event().order()))
        .collect(Collectors.toSet());
  }
}
