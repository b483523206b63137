package dev.footfall.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.event.DuplicateRule;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.Samples;
import dev.footfall.event.SentValue;
import dev.footfall.store.event.EventCopies;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.SampleStreams;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.value.ValueType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

/**
 * Tests which stored rows are copies of one event, and which are separate events that look alike.
 */
class StoredCopiesTest {
  private static final EventSchema SCHEMA =
      EventSchema.of(Samples.events(ValueType.INT), Settings.DEFAULTS);
  private static final long DAY = 86_400_000;
  private static final Map<Integer, StoredStream> STREAMS =
      Map.of(
          1,
          SampleStreams.stream(1),
          2,
          new StoredStream(
              2, "main", "shop", "load 2", null, Set.of(), StoredStream.Load.ofLayout1(1, 0)),
          3,
          new StoredStream(3, "main", "shop", "topic-id", null, Set.of(2), null),
          4,
          new StoredStream(4, "main", "orders", "orders-id", null, Set.of(), null));

  @Example
  void aRecordInTwoStreamsHasTheNewerValuesAndTheOlderArrival() {
    assertThat(distinct(row(3, 7, 20, 900), row(1, 7, 10, 100), row(1, 8, 10, 101)))
        .containsExactly("3: 20 at 100", "1: 10 at 101");
  }

  @Example
  void aRecordStoredBeforeABackfillReplacesOneEqualBackfilledEvent() {
    assertThat(distinct(row(2, 1, 10, 0), row(2, 0, 10, 0), row(2, 2, 11, 0), row(1, 7, 10, 100)))
        .containsExactlyInAnyOrder("2: 10 at 0", "2: 11 at 0", "1: 10 at 100");
  }

  @Example
  void aRecordThatAJobStoredDespiteTheBackfillIsAnotherEvent() {
    assertThat(distinct(row(3, 7, 10, 100), row(2, 0, 10, 0))).hasSize(2);
  }

  @Example
  void anotherTablesRecordIsNeverACopy() {
    assertThat(distinct(row(1, 7, 10, 100), row(4, 7, 10, 100))).hasSize(2);
    assertThat(distinct(row(2, 0, 10, 0), row(4, 7, 10, 100))).hasSize(2);
  }

  @Example
  void anIdRepeatsOnlyWithinItsTable() {
    assertThat(distinct(withId(1, 7), withId(4, 8), withId(3, 9), withId(4, 10)))
        .containsExactly("1: 7 at 7", "4: 8 at 8");
  }

  @Property(seed = "14", tries = 300)
  void storedDuplicatesAreThoseThatAJobWouldHaveDropped(
      @ForAll @Size(max = 30) List<@IntRange(max = 59) Integer> drawn) {
    // Each number selects one of three ids, and a time in quarters of the duplicate memory.
    List<PastEvent> arrived = new ArrayList<>();
    List<PastEvent> accepted = new ArrayList<>();
    for (int number : drawn) {
      PastEvent event = past("id" + number % 3, number / 3 * DAY / 4, arrived.size());
      arrived.add(event);
      if (accepted.stream()
          .noneMatch(
              other ->
                  other.id().equals(event.id()) && Math.abs(other.time() - event.time()) <= DAY)) {
        accepted.add(event);
      }
    }
    Set<ByteBuffer> duplicates =
        new StoredDuplicates(new DuplicateRule(DAY), "event_id")
            .among(
                arrived.stream()
                    .sorted(Comparator.comparingLong(PastEvent::time).reversed())
                    .iterator());
    assertThat(arrived)
        .filteredOn(event -> !duplicates.contains(ByteBuffer.wrap(event.stored().key())))
        .isEqualTo(accepted);
  }

  private static PastEvent past(String id, long time, int offset) {
    Event event =
        new Event("u", "buy", time, null, Map.of(), null, new Position(0, offset), offset);
    EventRow row = new EventRow(new Object[0], new SentValue[0], "u", "buy", time, id, null);
    return new PastEvent(
        "e",
        new StoredEvent(event, SCHEMA, 1, new byte[] {(byte) offset}),
        STREAMS.get(1),
        row,
        Set.of(),
        null);
  }

  private static StoredEvent row(int stream, long offset, int price, long arrival) {
    return new StoredEvent(
        Samples.buy("u", "2024-03-01T00:00:00Z", offset, price).withArrival(arrival, false),
        SCHEMA,
        stream,
        new byte[0]);
  }

  private static StoredEvent withId(int stream, int offset) {
    Event event =
        new Event(
            "u", "buy", 0, "id", Map.of("price", offset), null, new Position(0, offset), offset);
    return new StoredEvent(event, SCHEMA, stream, new byte[0]);
  }

  private static List<String> distinct(StoredEvent... rows) {
    EventCopies.Selection all =
        new EventCopies.Selection() {
          @Override
          public StoredStream streamOf(StoredEvent row) {
            return STREAMS.get(row.stream());
          }

          @Override
          public boolean includes(StoredStream stream, Position position) {
            return true;
          }

          @Override
          public boolean areOfOneTable(StoredStream one, StoredStream other) {
            return one.isOfSameTable(other);
          }
        };
    return EventCopies.distinct(List.of(rows), all).stream()
        .map(
            copy ->
                "%d: %s at %d"
                    .formatted(
                        copy.row().stream(),
                        copy.row().event().values().get("price"),
                        copy.row().event().arrival()))
        .toList();
  }
}
