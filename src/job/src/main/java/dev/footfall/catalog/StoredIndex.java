package dev.footfall.catalog;

import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.store.event.IndexKey;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.value.ValueType;
import dev.footfall.writer.IndexTable;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;

/**
 * Presents the index table as SQL rows. Each row says that a user had an event of a given type on a
 * given local date.
 */
record StoredIndex() implements StoredRows {
  private static final Column TYPE = new Column(EventTable.EVENT_TYPE, ValueType.STRING);
  private static final Column DATE = new Column("event_date", ValueType.of(ValueType.Kind.DATE));

  @Override
  public List<Column> columns() {
    return List.of(TYPE, DATE, new Column(EventTable.USER_ID, ValueType.STRING));
  }

  @Override
  public List<String> key() {
    return columns().stream().map(Column::name).toList();
  }

  @Override
  public Optional<List<Read>> find(Conditions conditions) {
    List<List<LocalDate>> dates =
        conditions.dates(DATE.name(), IndexKey.FIRST_DATE, IndexKey.LAST_DATE);
    return conditions
        .texts(TYPE)
        .map(
            types ->
                types.stream()
                    .flatMap(
                        type ->
                            dates.stream()
                                .flatMap(
                                    range ->
                                        IndexKey.ranges(type, range.get(0), range.get(1)).stream()))
                    .map(this::scan)
                    .toList());
  }

  @Override
  public Read scan(KeyRange range) {
    return (store, userCode) ->
        new IndexTable(store)
            .scan(range)
            .map(key -> new Object[] {key.type(), key.date(), key.user()});
  }
}
