package dev.footfall.writer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.event.Event;
import dev.footfall.event.Position;
import dev.footfall.event.Version;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.KeyedHistory;
import dev.footfall.store.event.OwnerKey;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.store.meta.TableKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class VersionRetentionTest {
  private static final long HORIZON = 50;
  private static final EventSchema SCHEMA =
      new EventSchema("t", List.of(), List.of(), false, List.of("id"));

  /** The topic's streams are 1 and 2, and 3 is a backfill. */
  private static final int LOAD = 3;

  private final List<StoredEvent> rows = new ArrayList<>();
  private final List<StoredEvent> removed = new ArrayList<>();
  private final List<OwnerKey> removedOwners = new ArrayList<>();

  @Test
  void aVersionGoesOnceItsSuccessorIsOldAndTheCurrentOneNever() {
    StoredEvent first = add("k", 1, 10, 10, "ann", false);
    StoredEvent second = add("k", 1, 20, 20, "bob", false);
    add("k", 1, 30, 30, "bob", false);
    add("k", 1, 60, 60, "cy", false);
    add("quiet", 1, 1, 1, "ann", false);

    sweep(Set.of(1), history("a", Long.MAX_VALUE, 1));

    assertThat(removed).containsExactly(second, first);
    assertThat(removedOwners).containsExactly(new OwnerKey("ann", "k", 1));
  }

  @Test
  void anOldChangeThatWasJustStoredIsKeptForTheWholeRetention() {
    add("k", 1, 10, 10, null, false);
    add("k", 1, 20, 70, null, true);

    sweep(Set.of(1), history("a", Long.MAX_VALUE, 1));

    assertThat(removed).isEmpty();
  }

  @Test
  void aDeletedKeyGoesWithItsDeletionLast() {
    StoredEvent row = add("k", 1, 10, 10, null, false);
    StoredEvent deletion = add("k", 1, 20, 20, null, true);

    sweep(Set.of(1), history("a", Long.MAX_VALUE, 1));

    assertThat(removed).containsExactly(row, deletion);
  }

  @Test
  void aDeletionStaysWhileAnotherPipelineNeedsTheRowBeforeIt() {
    add("k", 1, 10, 10, null, false);
    add("k", 1, 20, 20, null, true);

    sweep(Set.of(1), history("a", Long.MAX_VALUE, 1), history("b", 1, 1));

    assertThat(removed).isEmpty();
  }

  @Test
  void noHistorySeesAChangeFromTheHorizonOn() {
    Random random = new Random(1);
    int total = 0;
    for (int round = 0; round < 2_000; round++) {
      rows.clear();
      removed.clear();
      for (int i = random.nextInt(9); i >= 0; i--) {
        add(
            "k" + random.nextInt(2),
            1 + random.nextInt(3),
            10L * random.nextInt(7),
            random.nextInt(60),
            null,
            random.nextInt(3) == 0);
      }
      long inherited = random.nextInt(8);

      sweep(
          Set.of(1, LOAD),
          history("a", Long.MAX_VALUE, 1),
          history("a", Long.MAX_VALUE, 1, LOAD),
          history("b", inherited, 1, 2));

      List<StoredEvent> left = rows.stream().filter(row -> !removed.contains(row)).toList();
      List<Predicate<StoredEvent>> readers =
          List.of(
              row -> row.stream() == 1,
              row -> row.stream() != 2,
              row -> row.stream() == (row.event().position().offset() < inherited ? 1 : 2));
      for (Predicate<StoredEvent> counts : readers) {
        for (long time : List.of(HORIZON - 1, HORIZON, Long.MAX_VALUE)) {
          assertThat(table(left, counts, time))
              .as("round %d", round)
              .isEqualTo(table(rows, counts, time));
        }
      }
      assertThat(removed).noneMatch(row -> row.stream() == 2);
      total += removed.size();
    }
    assertThat(total).isGreaterThan(1_000);
  }

  /** Replays versions in their order, and returns the offset of each key's row at the time. */
  private static Map<String, Long> table(
      List<StoredEvent> stored, Predicate<StoredEvent> counts, long time) {
    Map<String, Long> table = new HashMap<>();
    stored.stream()
        .filter(row -> counts.test(row) && row.event().time() <= time)
        .sorted(
            Comparator.<StoredEvent>comparingLong(row -> row.event().time())
                .thenComparing(row -> row.stream() != LOAD)
                .thenComparingLong(row -> row.event().position().offset()))
        .forEach(
            row ->
                table.compute(
                    row.event().user(),
                    (key, old) -> row.isDeletion() ? null : row.event().position().offset()));
    return table;
  }

  private StoredEvent add(
      String key, int stream, long time, long written, @Nullable String owner, boolean deleted) {
    Position position = new Position(stream == LOAD ? StoredStream.LOAD_PARTITION : 0, rows.size());
    Event event =
        new Event(
            key,
            "t",
            time,
            null,
            Map.of(),
            Map.of(),
            null,
            position,
            written,
            position.offset(),
            false,
            Version.of(deleted, Version.NO_SEQUENCE, owner),
            Map.of());
    StoredEvent row =
        new StoredEvent(event, SCHEMA, stream, EventKey.row(event, stream(stream)), null, written);
    rows.add(row);
    return row;
  }

  private static StoredStream stream(int id) {
    return id == LOAD
        ? new StoredStream(
            id, "a", "t", "load", null, Set.of(), new StoredStream.Load("", 0, 0, 0, 0, true))
        : new StoredStream(id, id == 1 ? "a" : "b", "t", "topic", null, Set.of(), null);
  }

  /** Returns a history that has stream 1 below an offset, and stream 2 from there on. */
  private static KeyedHistory history(String pipeline, long offset, int... streams) {
    return new KeyedHistory(
        History.empty(TableKey.first(pipeline))
            .withStreams(Arrays.stream(streams).mapToObj(VersionRetentionTest::stream).toList())
            .withSegments(
                List.of(
                    new Segment(1, "topic", Map.of(), Map.of(0, offset), Segment.End.EXACT, 0),
                    new Segment(2, "topic", Map.of(0, offset), Map.of(), Segment.End.OPEN, 0))));
  }

  private void sweep(Set<Integer> streams, KeyedHistory... histories) {
    VersionRetention.Removals out =
        new VersionRetention.Removals() {
          @Override
          public void superseded(StoredEvent version, long until) {
            removed.add(version);
          }

          @Override
          public void deletion(StoredEvent version) {
            removed.add(version);
          }

          @Override
          public void owner(OwnerKey index) {
            removedOwners.add(index);
          }
        };
    new VersionRetention(List.of(histories), streams, HORIZON, out)
        .pass(rows.stream().sorted((one, other) -> Arrays.compareUnsigned(one.key(), other.key())));
  }
}
