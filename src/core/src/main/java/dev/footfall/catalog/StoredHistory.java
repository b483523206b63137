package dev.footfall.catalog;

import dev.footfall.config.Settings;
import dev.footfall.event.Event;
import dev.footfall.event.EventDecoder;
import dev.footfall.event.EventRow;
import dev.footfall.feature.Column;
import dev.footfall.feature.EventTable;
import dev.footfall.store.KeyRange;
import dev.footfall.store.StoredEvent;
import dev.footfall.store.StoredEvents;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pipeline's stored events, with the columns that its event table has today. */
record StoredHistory(EventTable table, Settings settings) implements StoredRows {
  private static final List<Column> META =
      List.of(
          new Column("meta:position", ValueType.STRING),
          new Column("meta:arrival", ValueType.INSTANT));

  @Override
  public List<Column> columns() {
    return Stream.concat(table.columns().stream(), META.stream()).toList();
  }

  @Override
  public List<String> key() {
    return List.of();
  }

  @Override
  public Optional<List<Read>> find(Conditions conditions) {
    return conditions
        .texts(table.columns().get(table.indexOf(EventTable.USER_ID)))
        .map(
            users ->
                users.stream()
                    .<Read>map(
                        user ->
                            (store, userCode) ->
                                rows(store.events().latest(user, Integer.MAX_VALUE), userCode))
                    .toList());
  }

  @Override
  public Read scan(KeyRange range) {
    return (store, userCode) -> rows(store.events().scan(range), userCode);
  }

  private Stream<@Nullable Object[]> rows(Stream<StoredEvent> events, ClassLoader userCode) {
    StoredEvents stored = new StoredEvents(table);
    EventDecoder decoder = new EventDecoder(table, settings, userCode);
    return events
        .map(event -> stored.translate(event).flatMap(it -> values(it, decoder)))
        .flatMap(Optional::stream);
  }

  private static Optional<@Nullable Object[]> values(Event event, EventDecoder decoder) {
    if (!(decoder.decode(event) instanceof EventRow row)) {
      return Optional.empty();
    }
    @Nullable Object[] values = Arrays.copyOf(row.cells(), row.cells().length + META.size());
    values[values.length - 2] = event.position().toString();
    values[values.length - 1] = Instant.ofEpochMilli(event.arrival());
    return Optional.of(values);
  }
}
