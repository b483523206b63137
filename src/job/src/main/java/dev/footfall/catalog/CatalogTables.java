package dev.footfall.catalog;

import dev.footfall.feature.Definitions;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.hbase.StoreSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * Looks up the catalog's tables by name, and provides their schemas and sources. Most are built-in
 * tables, which exist without any DDL: the event tables, the keyed tables, the stored events, the
 * index, the stored views, and the variants of a view whose names end in a suffix such as {@code
 * $status}.
 */
record CatalogTables(Host host) {
  /** The table option that holds a built-in table's name, so that its source can be found. */
  static final String NAME = "table";

  private static final String STORED = "$stored";
  private static final String STATUS = "$status";
  private static final String CONNECTOR = "$hbase";
  private static final String KEY = "$key";

  /**
   * Returns the built-in tables that {@code SHOW TABLES} lists. The others are hidden, and have a
   * dollar sign in their names.
   */
  List<String> builtInNames() {
    List<String> names = new ArrayList<>(views().stream().map(ViewSchema::name).toList());
    if (host.isInstalled()) {
      names.add(host.settings().get(StoreSettings.INDEX_TABLE));
    }
    if (host.find().isPresent()) {
      if (host.hasEvents()) {
        names.add(host.settings().get(StoreSettings.EVENT_TABLE));
      }
      names.addAll(host.eventTableNames());
    }
    return names;
  }

  Optional<CatalogTable> describe(String name) {
    return stored(name)
        .map(rows -> Rows.schema(rows.columns(), rows.key()).build())
        .or(() -> live(name).map(this::schema))
        .or(
            () ->
                isEventTable(name)
                    ? Optional.of(EventStream.schema(host.events(name)))
                    : Optional.empty())
        .map(
            schema ->
                CatalogTable.of(
                    schema,
                    null,
                    List.of(),
                    Map.of(
                        FactoryUtil.CONNECTOR.key(),
                        FootfallCatalogFactory.IDENTIFIER,
                        NAME,
                        name)))
        .or(
            () ->
                view(name, CONNECTOR)
                    .map(view -> ConnectorTables.table(view, host.settings(), true)))
        .or(() -> view(name, KEY).map(view -> ConnectorTables.table(view, host.settings(), false)));
  }

  DynamicTableSource source(String name, ReadableConfig session) {
    return stored(name)
        .<DynamicTableSource>map(rows -> new StoredTable(rows, host.settings(), List.of()))
        .or(
            () ->
                live(name)
                    .map(
                        view -> {
                          Definitions definitions = host.compile(view, view.name());
                          return new LiveView(
                              definitions,
                              LiveView.columns(view, definitions),
                              Scans.of(host, session));
                        }))
        .orElseGet(() -> new EventStream(host.events(name), Scans.of(host, session)));
  }

  Optional<AdHocView> adHoc(String name) {
    return Optional.ofNullable(created().get(name))
        .flatMap(properties -> AdHocView.read(name, properties));
  }

  /** Returns the stored properties of each view and table that users have created, by name. */
  Map<String, Map<String, String>> created() {
    return host.isInstalled() ? host.catalog().sqlRelations().all() : Map.of();
  }

  private Schema schema(AdHocView view) {
    Definitions definitions = host.compile(view, view.name());
    List<String> key = definitions.views().get(0).keys().stream().map(Column::name).toList();
    return Rows.schema(LiveView.columns(view, definitions), key).build();
  }

  private Optional<AdHocView> live(String name) {
    return without(name, AdHocView.LIVE).flatMap(this::adHoc);
  }

  private Optional<StoredRows> stored(String name) {
    if (name.equals(host.settings().get(StoreSettings.INDEX_TABLE)) && host.isInstalled()) {
      return Optional.of(new StoredIndex());
    } else if (name.equals(host.settings().get(StoreSettings.EVENT_TABLE))
        && host.find().isPresent()) {
      List<EventTable> events =
          host.eventTables().stream().filter(table -> !table.keyed()).toList();
      return events.isEmpty()
          ? Optional.empty()
          : Optional.of(new StoredHistory(events, host.pipeline().name()));
    }
    Optional<EventTable> declared =
        without(name, STORED)
            .or(() -> Optional.of(name))
            .filter(this::isEventTable)
            .map(host::events);
    if (declared.filter(EventTable::keyed).isPresent()) {
      return Optional.of(new StoredKeyedRows(declared.get(), host.pipeline().name()));
    } else if (declared.isPresent() && name.endsWith(STORED)) {
      return Optional.of(new StoredHistory(List.of(declared.get()), host.pipeline().name()));
    }

    return view(name, "")
        .or(() -> view(name, STORED))
        .<StoredRows>map(StoredProfiles::new)
        .or(() -> view(name, STATUS).map(StoredProfiles::withStatus));
  }

  private boolean isEventTable(String name) {
    return !name.contains("$") && host.find().isPresent() && host.eventTableNames().contains(name);
  }

  private Optional<ViewSchema> view(String name, String suffix) {
    return without(name, suffix)
        .flatMap(base -> views().stream().filter(view -> view.name().equals(base)).findFirst());
  }

  private List<ViewSchema> views() {
    return host.isInstalled() ? host.catalog().views() : List.of();
  }

  private static Optional<String> without(String name, String suffix) {
    return name.endsWith(suffix)
        ? Optional.of(name.substring(0, name.length() - suffix.length()))
        : Optional.empty();
  }
}
