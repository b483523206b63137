package dev.footfall.admin;

import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.TableNames;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.MetaTable;
import dev.footfall.store.meta.MetaTable.Stored;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.meta.StoredPipeline;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Prepares a namespace for a pipeline or a backfill, and removes a pipeline from it. Installing
 * creates the tables, and records in the meta table what readers need: the layout version, the
 * event schema, the models, the pipeline's manifest and the columns that the pipeline owns.
 */
public final class Installer {
  private final Settings settings;
  private final TableNames names;
  private final MetaTable meta;
  private final StoredCatalog catalog;
  private final TableCreator creator;
  private final OwnershipRecorder ownership;

  public Installer(Store store) {
    settings = store.settings();
    names = store.names();
    meta = store.meta();
    catalog = store.catalog();
    creator = new TableCreator(store);
    ownership = new OwnershipRecorder(meta);
  }

  /** Installs a pipeline that drops no views and is not a published view. */
  public void install(Definitions definitions) {
    install(definitions, List.of(), null);
  }

  /**
   * Creates or checks the pipeline's tables, and records the pipeline as the owner of its columns.
   *
   * @param droppedViews the views in which the pipeline gives up all its columns
   * @param guest set if the pipeline is a view that is being published from the SQL client
   */
  public void install(
      Definitions definitions, List<String> droppedViews, StoredPipeline.@Nullable Guest guest) {

    Set<String> newTables = createTables(definitions, Set.of());
    definitions.tables().forEach(table -> recordEvents(EventSchema.of(table, settings)));
    definitions.models().values().forEach(catalog.models()::write);
    Optional<StoredPipeline> past = catalog.pipeline(definitions.pipeline());
    boolean hasPast = past.isPresent() || catalog.job(definitions.pipeline()).isPresent();
    ownership.acquire(definitions, droppedViews, newTables, hasPast);
    long since =
        (guest == null ? past : catalog.pipeline(guest.host()))
            .map(StoredPipeline::since)
            .orElseGet(System::currentTimeMillis);
    meta.write(
        StoredCatalog.PIPELINES,
        definitions.pipeline(),
        new StoredPipeline(
            definitions.manifest(),
            since,
            guest == null ? past.map(StoredPipeline::guest).orElse(null) : guest));
  }

  /** Prepares the shared tables for a backfill, which owns no columns. */
  public void installEvents(EventTable table) {
    creator.ensure(tablesOf(List.of(table)));
    recordEvents(EventSchema.of(table, settings));
  }

  /**
   * Creates the missing tables and checks the others. This part of installing does not affect a
   * running job. If the pipeline could not own its columns, it throws before it creates anything.
   *
   * @param leaving the pipelines that will have given up their columns before this one is installed
   * @return the names of the new tables, without the namespace
   */
  public Set<String> createTables(Definitions definitions, Set<String> leaving) {
    List<TableLayout> missing = missingTables(definitions, leaving);
    if (hasCatalog(missing)) {
      ownership.forgetOldKeys(definitions, namesOf(missing));
      // A mirror may still hold the rows of a table that was deleted.
      namesOf(missing).forEach(view -> catalog.mirrors().update(view, MirroredView::invalidated));
    }
    creator.create(missing);
    missing.forEach(creator::check);
    return namesOf(missing);
  }

  /** Makes the checks of {@link #createTables}, and creates nothing. */
  public void checkTables(Definitions definitions) {
    missingTables(definitions, Set.of());
  }

  private List<TableLayout> missingTables(Definitions definitions, Set<String> leaving) {
    List<TableLayout> tables = tablesOf(definitions.tables());
    definitions
        .views()
        .forEach(view -> tables.add(TableLayout.view(names.view(view.name()), settings)));
    List<TableLayout> missing = creator.missing(tables);
    tables.stream().filter(table -> !missing.contains(table)).forEach(creator::check);
    if (hasCatalog(missing)) {
      OwnershipRecorder.check(catalog.ownership().without(leaving), definitions, namesOf(missing));
      RequestViewNames.check(
          definitions.manifest(),
          catalog.pipelines().stream().map(StoredPipeline::manifest).toList());
    }
    return missing;
  }

  private List<TableLayout> tablesOf(List<EventTable> declared) {
    List<TableLayout> tables = new ArrayList<>(TableLayout.shared(names, settings));
    if (declared.stream().anyMatch(EventTable::keyed)) {
      tables.add(TableLayout.versions(names.versions(), settings));
    }
    return tables;
  }

  private boolean hasCatalog(List<TableLayout> missing) {
    return !missing.contains(TableLayout.meta(names.meta())) && catalog.installed();
  }

  private static Set<String> namesOf(List<TableLayout> tables) {
    return tables.stream()
        .map(table -> table.name().getQualifierAsString())
        .collect(Collectors.toSet());
  }

  /**
   * Gives up all the columns of a pipeline whose job has stopped. Their cells stay in the tables.
   */
  public void release(StoredPipeline pipeline) {
    ownership.release(
        pipeline.name(),
        pipeline.manifest().views().stream().map(Manifest.ViewManifest::name).toList());
  }

  /** Deletes the pipeline's manifest and column ownership from the meta table. */
  public void forget(String pipeline) {
    ownership.update(registry -> registry.without(Set.of(pipeline)));
    for (MirroredView mirror : catalog.mirrors().all()) {
      catalog.mirrors().update(mirror.view(), now -> now.writtenBy(pipeline, false));
    }
    meta.delete(StoredCatalog.PIPELINES, List.of(pipeline));
  }

  /**
   * Raises the stored layout version to that of this release, so that an older release refuses the
   * tables instead of misreading them. Throws if the stored version is newer.
   */
  void recordLayout() {
    Stored<Integer> stored;
    do {
      stored = meta.read(StoredCatalog.CATALOG, StoredCatalog.VERSION, Integer.class).orElse(null);
    } while ((stored == null || stored.value() < StoredCatalog.LAYOUT)
        && !meta.replace(
            StoredCatalog.CATALOG, StoredCatalog.VERSION, stored, StoredCatalog.LAYOUT));
    catalog.requireInstalled();
  }

  private void recordEvents(EventSchema events) {
    recordLayout();
    meta.write(StoredCatalog.EVENT_SCHEMAS, HexFormat.of().toHexDigits(events.id()), events);
  }
}
