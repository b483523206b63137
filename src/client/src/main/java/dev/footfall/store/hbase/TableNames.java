package dev.footfall.store.hbase;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.schema.EventTable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.TableName;

/** The names of a namespace's HBase tables, as the settings give them. */
public record TableNames(
    String namespace,
    TableName events,
    TableName index,
    TableName versions,
    TableName meta,
    TableName eventArchive) {
  public static TableNames of(Settings settings) {
    String namespace = settings.get(StoreSettings.NAMESPACE);
    TableName events = TableName.valueOf(namespace, settings.get(StoreSettings.EVENT_TABLE));
    TableName index = TableName.valueOf(namespace, settings.get(StoreSettings.INDEX_TABLE));
    TableName meta = TableName.valueOf(namespace, settings.get(StoreSettings.META_TABLE));
    TableName versions = TableName.valueOf(namespace, settings.get(StoreSettings.VERSION_TABLE));
    if (Stream.of(events, index, versions, meta).distinct().count() < 4) {
      throw new FootfallException(
          "The settings footfall.table.events, footfall.table.index, footfall.table.versions and"
              + " footfall.table.meta must name four different tables.");
    }
    return new TableNames(
        namespace,
        events,
        index,
        versions,
        meta,
        TableName.valueOf(namespace, settings.get(StoreSettings.EVENT_ARCHIVE)));
  }

  /** Returns the HBase table that keeps the events or the versions of a declared table. */
  public TableName of(EventTable table) {
    return table.keyed() ? versions : events;
  }

  public TableName archive(String view) {
    return TableName.valueOf(namespace, view + "_archive");
  }

  public TableName view(String view) {
    TableName name;
    try {
      name = TableName.valueOf(namespace, StoreSettings.tableName(view));
    } catch (IllegalArgumentException e) {
      throw new FootfallException("Rename the view: " + e.getMessage(), e);
    }
    if (List.of(events, index, versions, meta, eventArchive).contains(name)) {
      throw new FootfallException("Rename the view '" + view + "': Footfall uses that table.");
    }
    return name;
  }
}
