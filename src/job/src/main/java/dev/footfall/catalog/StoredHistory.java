package dev.footfall.catalog;

import dev.footfall.history.EventHistory;
import dev.footfall.history.PastEvent;
import dev.footfall.history.TableHistory;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Presents a pipeline's stored events as a SQL table. It has the current columns that its event
 * tables share, followed by each event's position and arrival time. Events that the current
 * definitions cannot read are left out.
 */
record StoredHistory(List<EventTable> tables, String pipeline) implements StoredRows {
  private static final Column TABLE = new Column("meta:table", ValueType.STRING);
  private static final List<Column> META =
      List.of(
          new Column("meta:position", ValueType.STRING),
          new Column("meta:arrival", ValueType.INSTANT));

  @Override
  public List<Column> columns() {
    return Stream.of(shared(), META, tables.size() > 1 ? List.of(TABLE) : List.<Column>of())
        .flatMap(List::stream)
        .toList();
  }

  @Override
  public List<String> key() {
    return List.of();
  }

  @Override
  public Optional<List<Read>> find(Conditions conditions) {
    return shared().stream()
        .filter(column -> column.name().equals(EventTable.USER_ID))
        .findFirst()
        .flatMap(conditions::texts)
        .map(
            users ->
                users.stream()
                    .<Read>map(
                        user -> (store, userCode) -> rows(history(store, userCode).ofUser(user)))
                    .toList());
  }

  @Override
  public boolean isKeyLookup(Conditions conditions) {
    return find(conditions).isPresent();
  }

  @Override
  public Read scan(KeyRange range) {
    return (store, userCode) -> rows(history(store, userCode).scan(range));
  }

  /**
   * Returns the columns that every table has with one type. The user and the event type are text if
   * their types differ.
   */
  private List<Column> shared() {
    List<Column> shared = new ArrayList<>();
    for (Column column : tables.get(0).columns()) {
      if (tables.stream().allMatch(table -> table.columns().contains(column))) {
        shared.add(column);
      } else if (column.name().equals(EventTable.USER_ID)
          || column.name().equals(EventTable.EVENT_TYPE)) {
        shared.add(new Column(column.name(), ValueType.STRING));
      }
    }
    return shared;
  }

  private EventHistory history(Store store, ClassLoader userCode) {
    return new EventHistory(
        store,
        tables.stream()
            .map(table -> new TableHistory(table, store.catalog().histories().of(pipeline, table)))
            .toList(),
        userCode);
  }

  private Stream<@Nullable Object[]> rows(Stream<PastEvent> events) {
    List<Column> shared = shared();
    int width = columns().size();
    Map<String, int[]> cells =
        tables.stream()
            .collect(
                Collectors.toMap(
                    EventTable::name,
                    table ->
                        shared.stream()
                            .mapToInt(column -> table.indexOf(column.name()))
                            .toArray()));
    return events
        .filter(event -> event.row() != null)
        .map(
            event -> {
              @Nullable Object[] row = Objects.requireNonNull(event.row()).cells();
              int[] indexes = Objects.requireNonNull(cells.get(event.table()));
              @Nullable Object[] values = new Object[indexes.length + META.size() + 1];
              for (int i = 0; i < indexes.length; i++) {
                Object cell = row[indexes[i]];
                values[i] =
                    cell != null && shared.get(i).type().equals(ValueType.STRING)
                        ? ValueText.format(cell)
                        : cell;
              }
              values[indexes.length] = event.position().toString();
              values[indexes.length + 1] = Instant.ofEpochMilli(event.arrival());
              values[indexes.length + 2] = event.table();
              return Arrays.copyOf(values, width);
            });
  }
}
