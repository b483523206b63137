package dev.footfall.store.event;

import dev.footfall.event.Position;
import dev.footfall.store.meta.StoredStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Reduces the rows of one user and instant to one for each event. An event has several rows if two
 * pipelines have read its record, if its topic was read again under other definitions, or if a
 * backfill has it too.
 */
public final class EventCopies {
  /** Which rows a reader wants. */
  public interface Selection {
    /** Null for a stream that the reader has nothing to do with. */
    @Nullable StoredStream streamOf(StoredEvent row);

    boolean includes(StoredStream stream, Position position);
  }

  /** A row with its stream. */
  public record Copy(StoredEvent row, StoredStream stream) {
    private List<Object> place() {
      return List.of(stream.origin(), row.event().position());
    }
  }

  /** What a job has stored it has also counted, so those rows win over a backfill's. */
  public static final Comparator<Copy> FIRST_COME =
      Comparator.<Copy>comparingInt(
              copy -> copy.stream().backfilled() ? copy.stream().id() : Integer.MIN_VALUE)
          .thenComparingLong(copy -> copy.row().event().arrival())
          .thenComparingInt(copy -> copy.row().event().position().partition())
          .thenComparingLong(copy -> copy.row().event().position().offset());

  private EventCopies() {}

  /** The rows that count, in their order. This is the per-event path. */
  public static List<Copy> distinct(List<StoredEvent> instant, Selection selection) {
    List<Copy> known = new ArrayList<>(instant.size());
    List<Copy> wanted = new ArrayList<>(instant.size());
    for (StoredEvent row : instant) {
      StoredStream stream = selection.streamOf(row);
      if (stream != null) {
        Copy copy = new Copy(row, stream);
        known.add(copy);
        if (selection.includes(stream, row.event().position())) {
          wanted.add(copy);
        }
      }
    }
    return known.size() < 2 ? wanted : withoutRepeats(oncePerRecord(wanted, known));
  }

  /** The newest stream has the record's values, and the oldest has when it really arrived. */
  private static List<Copy> oncePerRecord(List<Copy> wanted, List<Copy> known) {
    Comparator<Copy> byAge = Comparator.comparingInt(copy -> copy.stream().id());
    Map<List<Object>, Copy> oldest = new HashMap<>();
    known.forEach(copy -> oldest.merge(copy.place(), copy, BinaryOperator.minBy(byAge)));
    Map<List<Object>, Copy> newest = new HashMap<>();
    wanted.forEach(copy -> newest.merge(copy.place(), copy, BinaryOperator.maxBy(byAge)));
    return wanted.stream()
        .filter(copy -> copy.stream().backfilled() || copy.equals(newest.get(copy.place())))
        .map(
            copy ->
                new Copy(
                    copy.row()
                        .arrivedAt(oldest.getOrDefault(copy.place(), copy).row().event().arrival()),
                    copy.stream()))
        .toList();
  }

  /**
   * A job stores nothing that it finds in a backfill, but it may have stored it before the backfill
   * came.
   */
  private static List<Copy> withoutRepeats(List<Copy> copies) {
    Set<Copy> repeats = new HashSet<>();
    Set<String> ids = new HashSet<>();
    List<Copy> unmatched = new ArrayList<>();
    for (Copy copy : copies.stream().sorted(FIRST_COME).toList()) {
      String id = copy.row().event().id();
      if (id != null && copy.stream().dropsDuplicates() && !ids.add(id)) {
        repeats.add(copy);
      } else if (!copy.stream().backfilled()) {
        unmatched.add(copy);
      } else if (takeMatch(unmatched, copy)) {
        repeats.add(copy);
      }
    }
    return copies.stream().filter(copy -> !repeats.contains(copy)).toList();
  }

  private static boolean takeMatch(List<Copy> fromTopic, Copy loaded) {
    for (Iterator<Copy> rest = fromTopic.iterator(); rest.hasNext(); ) {
      Copy copy = rest.next();
      if (!copy.stream().knownLoads().contains(loaded.stream().id())
          && SameContent.mayBeExportOf(copy.row().event(), copy.row().schema(), loaded.row())) {
        rest.remove();
        return true;
      }
    }
    return false;
  }
}
