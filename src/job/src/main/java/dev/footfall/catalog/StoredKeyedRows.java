package dev.footfall.catalog;

import dev.footfall.event.Version;
import dev.footfall.history.EventHistory;
import dev.footfall.history.HistoryResolver;
import dev.footfall.history.PastEvent;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.ViewKey;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.value.ValueType;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Presents the current rows of a keyed table as a SQL table, with its present columns followed by
 * each row's version time. Rows that the current definitions cannot read are left out.
 */
final class StoredKeyedRows implements StoredRows {
  private static final long serialVersionUID = 1L;
  private static final Column VERSION_TIME = new Column("meta:version_time", ValueType.INSTANT);

  /**
   * Opening a history reads the meta table, which is too slow to do for each row of a lookup join.
   */
  private static final Duration HISTORY_AGE = Duration.ofSeconds(5);

  private final EventTable table;
  private final String pipeline;
  private transient @Nullable Opened opened;

  private record Opened(Store store, EventHistory history, long nanos) {}

  StoredKeyedRows(EventTable table, String pipeline) {
    this.table = table;
    this.pipeline = pipeline;
  }

  @Override
  public List<Column> columns() {
    return Stream.concat(table.columns().stream(), Stream.of(VERSION_TIME)).toList();
  }

  @Override
  public List<String> key() {
    return table.primaryKey();
  }

  @Override
  public Optional<List<Read>> find(Conditions conditions) {
    List<List<String>> found =
        conditions.prefixes(
            table.keyFields().stream()
                .map(field -> new Column(field.name(), field.type()))
                .toList());
    if (found.get(0).size() < key().size()) {
      return Optional.empty();
    }
    List<String> keys = found.stream().map(columns -> ViewKey.of(columns.toArray())).toList();
    return Optional.of(
        List.of(
            (store, userCode) ->
                history(store, userCode).currentRows(keys).stream().map(this::values)));
  }

  @Override
  public boolean isKeyLookup(Conditions conditions) {
    return find(conditions).isPresent();
  }

  @Override
  public String lookupAdvice() {
    return "Join on its whole primary key, which must have no time or float.";
  }

  @Override
  public Read scan(KeyRange range) {
    return (store, userCode) -> history(store, userCode).currentRows(range).map(this::values);
  }

  private EventHistory history(Store store, ClassLoader userCode) {
    long now = System.nanoTime();
    if (opened == null
        || !opened.store().equals(store)
        || now - opened.nanos() > HISTORY_AGE.toNanos()) {
      opened =
          new Opened(
              store,
              new EventHistory(
                  store, new HistoryResolver(store, table).forReading(pipeline), table, userCode),
              now);
    }
    return opened.history();
  }

  private @Nullable Object[] values(PastEvent version) {
    int width = table.fields().size() + table.computed().size();
    @Nullable Object[] values =
        Arrays.copyOf(Objects.requireNonNull(version.row()).cells(), width + 1);
    values[width] =
        version.time() == Version.ALL_TIME ? null : Instant.ofEpochMilli(version.time());
    return values;
  }
}
