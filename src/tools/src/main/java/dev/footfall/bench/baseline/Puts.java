package dev.footfall.bench.baseline;

import dev.footfall.event.Event;
import dev.footfall.event.Position;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.EventRowCodec;
import dev.footfall.store.event.IndexKey;
import dev.footfall.store.hbase.RowWrite;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.store.meta.TableKey;
import dev.footfall.store.profile.ProfileRows;
import dev.footfall.writer.EventWriter;
import java.time.Instant;
import java.time.LocalDate;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.Put;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the job's output in Footfall's table layout, so that both jobs write the same cells and
 * the same readers check them. Region servers assign all the cell timestamps.
 */
final class Puts {
  private final ProfileRows profiles;
  private final EventRowCodec events;
  private final List<Column> columns;
  private final StoredStream stream;
  private final boolean packed;

  Puts(Store store, String pipeline, EventTable table, ViewSchema view) {
    EventSchema schema = EventSchema.of(table, store.settings());
    profiles = ProfileRows.load(store.catalog(), view, false);
    events = new EventRowCodec(schema);
    columns = schema.columns();
    stream = store.catalog().histories().of(TableKey.first(pipeline)).current().orElseThrow();
    packed = store.settings().get(StoreSettings.PACK_EVENTS);
  }

  Put profile(Output.Change change) {
    BitSet changed = BitSet.valueOf(new long[] {change.changed()});
    return put(
        profiles.encode(
            new Profile(List.of(change.user()), change.asOf(), change.values(), changed)));
  }

  Put event(ShopEvent event) {
    ShopEvent.Details details = Objects.requireNonNull(event.details());
    Event stored =
        new Event(
            event.user(),
            details.type(),
            event.time(),
            details.id(),
            Map.of(),
            null,
            new Position(details.partition(), details.offset()),
            details.arrival());
    return put(
        events.encode(
            EventKey.row(stored, stream),
            stored,
            column -> value(event, details, columns.get(column).name()),
            packed));
  }

  Put index(Output.IndexRow row) {
    LocalDate date = LocalDate.ofEpochDay(Window.MONTH.bucket(row.time()));
    return put(EventWriter.indexRow(new IndexKey(row.type(), date, row.user()).row()));
  }

  private static @Nullable Object value(ShopEvent event, ShopEvent.Details details, String column) {
    return switch (column) {
      case EventTable.EVENT_ID -> details.id();
      case EventTable.USER_ID -> event.user();
      case EventTable.EVENT_TYPE -> details.type();
      case EventTable.EVENT_TIME -> Instant.ofEpochMilli(event.time());
      case "product_id" -> details.product();
      case "category_id" -> details.category();
      case "price" -> event.price();
      default -> throw new IllegalArgumentException("The hand-written job has no column " + column);
    };
  }

  private static Put put(RowWrite write) {
    return write.toPut(HConstants.LATEST_TIMESTAMP);
  }
}
