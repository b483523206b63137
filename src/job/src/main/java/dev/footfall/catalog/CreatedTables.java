package dev.footfall.catalog;

import dev.footfall.lifecycle.Publications;
import dev.footfall.store.meta.SqlObjects;
import java.util.Map;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogPropertiesUtil;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogView;

/** Creates, alters, renames and drops the views and tables that users define in the catalog. */
record CreatedTables(Host host, CatalogTables tables) {
  /** Returns false if the name is taken. */
  boolean create(String name, CatalogBaseTable table) {
    return !tables.builtInNames().contains(name)
        && !tables.created().containsKey(name)
        && store(name, table, false);
  }

  void alter(String name, CatalogBaseTable table) {
    requireCreated(name);
    store(name, table, true);
  }

  void drop(String name) {
    requireCreated(name);
    refusePublished(name);
    host.catalog().sqlRelations().remove(name);
  }

  /** Returns false if the new name is taken. */
  boolean rename(String name, String newName) {
    requireCreated(name);
    refusePublished(name);
    requireNoDollarSign(newName);
    SqlObjects stored = host.catalog().sqlRelations();
    boolean free =
        !tables.builtInNames().contains(newName)
            && stored.add(newName, tables.created().getOrDefault(name, Map.of()));
    if (free) {
      stored.remove(name);
    }
    return free;
  }

  private boolean store(String name, CatalogBaseTable table, boolean replace) {
    requireNoDollarSign(name);
    host.pipeline();
    if (TableFactory.isOurs(table.getOptions())) {
      throw new ValidationException(
          "An event table is declared in a definitions file, and shows here once `footfall run` has started it.");
    }
    Map<String, String> properties =
        table instanceof ResolvedCatalogView view
            ? AdHocView.create(name, view, host).properties()
            : CatalogPropertiesUtil.serializeCatalogTable((ResolvedCatalogTable) table);
    SqlObjects stored = host.catalog().sqlRelations();
    if (replace) {
      stored.replace(name, properties);
    }
    return replace || stored.add(name, properties);
  }

  private static void requireNoDollarSign(String name) {
    if (name.contains("$")) {
      throw new ValidationException(
          "Names with a dollar sign are the catalog's own. Choose another.");
    }
  }

  private void requireCreated(String name) {
    if (!tables.created().containsKey(name)) {
      throw new ValidationException(
          name
              + " belongs to a pipeline. Change its definitions file, and use `footfall upgrade`.");
    }
  }

  private void refusePublished(String name) {
    if (host.catalog().pipeline(Publications.pipelineOf(name)).isPresent()) {
      throw new ValidationException(
          "The view is published. First CALL sys.unpublish('%s').".formatted(name));
    }
  }
}
