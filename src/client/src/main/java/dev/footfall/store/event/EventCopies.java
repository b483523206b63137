package dev.footfall.store.event;

import dev.footfall.event.Position;
import dev.footfall.store.meta.StoredStream;
import java.util.ArrayList;
import java.util.Arrays;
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
 * Reduces the rows that have one user and one event time to a single row for each event. An event
 * has several rows if two pipelines have read its record, if its topic was read again under other
 * definitions, or if a backfill has loaded it too.
 */
public final class EventCopies {
  /** Decides which rows a reader wants. */
  public interface Selection {
    /** Returns the row's stream, or null if the reader ignores that stream. */
    @Nullable StoredStream streamOf(StoredEvent row);

    boolean includes(StoredStream stream, Position position);

    /**
     * Whether two of the wanted streams belong to one event table, so that their events can be
     * duplicates.
     */
    default boolean areOfOneTable(StoredStream one, StoredStream other) {
      return true;
    }
  }

  /** A row with its stream. */
  public record Copy(StoredEvent row, StoredStream stream) {
    private List<Object> recordId() {
      return List.of(stream.origin(), row.event().position());
    }
  }

  /**
   * Orders copies by precedence. Rows from a job come before rows from a backfill, because the job
   * has already counted every event that it stored.
   */
  public static final Comparator<Copy> PRECEDENCE =
      Comparator.<Copy>comparingInt(
              copy -> copy.stream().backfilled() ? copy.stream().id() : Integer.MIN_VALUE)
          .thenComparingLong(copy -> copy.row().event().arrival())
          .thenComparingInt(copy -> copy.row().event().position().partition())
          .thenComparingLong(copy -> copy.row().event().position().offset())
          .thenComparingInt(copy -> copy.row().event().position().index());

  private EventCopies() {}

  /** Returns the rows that count, in their original order. This is on the per-event path. */
  public static List<Copy> distinct(List<StoredEvent> rows, Selection selection) {
    List<Copy> known = known(rows, selection);
    List<Copy> wanted = wanted(known, selection);
    return known.size() < 2 ? wanted : withoutDuplicates(oncePerRecord(wanted, known), selection);
  }

  /**
   * Returns the versions that count among rows of one key and time, newest first. Only rows of the
   * same record are copies, because a row may well return to values that it had before.
   */
  public static List<Copy> versions(List<StoredEvent> rows, Selection selection) {
    List<Copy> known = known(rows, selection);
    List<Copy> wanted = wanted(known, selection);
    return known.size() < 2
        ? wanted
        : oncePerRecord(wanted, known).stream()
            .map(copy -> Map.entry(copy.row().event().order(), copy))
            .sorted((one, other) -> Arrays.compareUnsigned(other.getKey(), one.getKey()))
            .map(Map.Entry::getValue)
            .toList();
  }

  private static List<Copy> known(List<StoredEvent> rows, Selection selection) {
    List<Copy> known = new ArrayList<>(rows.size());
    for (StoredEvent row : rows) {
      StoredStream stream = selection.streamOf(row);
      if (stream != null) {
        known.add(new Copy(row, stream));
      }
    }
    return known;
  }

  private static List<Copy> wanted(List<Copy> known, Selection selection) {
    List<Copy> wanted = new ArrayList<>(known.size());
    for (Copy copy : known) {
      if (selection.includes(copy.stream(), copy.row().event().position())) {
        wanted.add(copy);
      }
    }
    return wanted;
  }

  /**
   * Keeps one row for each event of a Kafka record. It takes the values from the newest stream, and
   * the arrival time from the oldest, which is when the record really arrived.
   */
  private static List<Copy> oncePerRecord(List<Copy> wanted, List<Copy> known) {
    Comparator<Copy> byAge = Comparator.comparingInt(copy -> copy.stream().id());
    Map<List<Object>, Copy> oldest = new HashMap<>();
    known.forEach(copy -> oldest.merge(copy.recordId(), copy, BinaryOperator.minBy(byAge)));
    Map<List<Object>, Copy> newest = new HashMap<>();
    wanted.forEach(copy -> newest.merge(copy.recordId(), copy, BinaryOperator.maxBy(byAge)));
    return wanted.stream()
        .filter(copy -> copy.stream().backfilled() || copy.equals(newest.get(copy.recordId())))
        .map(
            copy ->
                new Copy(
                    copy.row()
                        .arrivedAt(
                            oldest.getOrDefault(copy.recordId(), copy).row().event().arrival()),
                    copy.stream()))
        .toList();
  }

  /**
   * Drops repeated ids, and backfilled events that a job has stored too. A job does not store an
   * event that it finds in a backfill, but it may have stored the event before the backfill ran.
   */
  private static List<Copy> withoutDuplicates(List<Copy> copies, Selection selection) {
    Set<Copy> duplicates = new HashSet<>();
    Map<String, List<StoredStream>> ids = new HashMap<>();
    List<Copy> unmatched = new ArrayList<>();
    for (Copy copy : copies.stream().sorted(PRECEDENCE).toList()) {
      String id = copy.row().event().id();
      if (id != null
          && copy.stream().dropsDuplicates()
          && !addId(
              ids.computeIfAbsent(id, unused -> new ArrayList<>(1)), copy.stream(), selection)) {
        duplicates.add(copy);
      } else if (!copy.stream().backfilled()) {
        unmatched.add(copy);
      } else if (takeMatch(unmatched, copy, selection)) {
        duplicates.add(copy);
      }
    }
    return copies.stream().filter(copy -> !duplicates.contains(copy)).toList();
  }

  /** Adds a stream to those that have an id, unless one of the same table has it. */
  private static boolean addId(
      List<StoredStream> having, StoredStream stream, Selection selection) {
    return having.stream().noneMatch(other -> selection.areOfOneTable(other, stream))
        && having.add(stream);
  }

  private static boolean takeMatch(List<Copy> fromTopic, Copy loaded, Selection selection) {
    for (Iterator<Copy> rest = fromTopic.iterator(); rest.hasNext(); ) {
      Copy copy = rest.next();
      if (selection.areOfOneTable(copy.stream(), loaded.stream())
          && !copy.stream().knownLoads().contains(loaded.stream().id())
          && SameContent.mayBeExportOf(copy.row().event(), copy.row().schema(), loaded.row())) {
        rest.remove();
        return true;
      }
    }
    return false;
  }
}
