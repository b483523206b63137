package dev.footfall.admin;

import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.CellCodec;
import dev.footfall.store.hbase.TableNames;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.MetaTable;
import dev.footfall.store.meta.MetaTable.Stored;
import dev.footfall.store.meta.OwnershipRegistry;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.value.ValueType;
import dev.footfall.window.ViewWindows;
import dev.footfall.writer.LeaseCell;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Records in the meta table what a pipeline owns, and takes that back. */
public final class Installer {
  /** In a canonical text, a quoted literal or else a reference to a key column. */
  private static final Pattern LITERAL_OR_KEY = Pattern.compile("'[^']*'|(\\bkey\\(\\d+\\))");

  private final Store store;
  private final Settings settings;
  private final TableNames names;
  private final MetaTable meta;
  private final StoredCatalog catalog;

  public Installer(Store store) {
    this.store = store;
    settings = store.settings();
    names = store.names();
    meta = store.meta();
    catalog = store.catalog();
  }

  /**
   * Readies the tables for a pipeline's job: creates those that are missing, checks the others,
   * claims the pipeline's qualifiers and records what readers need.
   */
  public void install(Definitions definitions) {
    install(definitions, List.of(), null);
  }

  /** As {@link #install(Definitions)}, and gives up the pipeline's cells in the dropped views. */
  public void install(
      Definitions definitions, List<String> droppedViews, StoredPipeline.@Nullable Guest guest) {
    record(
        definitions,
        droppedViews,
        EventSchema.of(definitions.events(), settings),
        createTables(definitions, Set.of()),
        guest);
  }

  /** Readies the event and index tables for a backfill, and claims nothing. */
  public void installEvents(EventTable table) {
    create(
        List.of(
            TableLayout.meta(names.meta()),
            TableLayout.events(names.events(), settings),
            TableLayout.index(names.index(), settings)));
    recordEvents(EventSchema.of(table, settings));
  }

  /** Throws if a job is writing the pipeline's views. */
  public void requireStopped(StoredPipeline pipeline) {
    pipeline
        .outline()
        .views()
        .forEach(view -> LeaseCell.lastCeiling(meta, pipeline.name(), view.name()));
  }

  /**
   * The part of installing that a running job does not notice. Returns the new tables' names.
   *
   * @param leaving the pipelines that will have been released by the time of the rest
   */
  public Set<String> createTables(Definitions definitions, Set<String> leaving) {
    List<TableLayout> tables = layouts(definitions);
    TableCreator creator = new TableCreator(store.connection().getAdmin(), store.replies());
    List<TableLayout> missing = creator.missing(tables);
    Set<String> withoutTable =
        missing.stream()
            .map(table -> table.name().getQualifierAsString())
            .collect(Collectors.toSet());
    tables.stream().filter(table -> !missing.contains(table)).forEach(creator::check);
    if (!missing.contains(TableLayout.meta(names.meta()))) {
      check(definitions, withoutTable, leaving);
    }
    creator.create(names.namespace(), missing);
    missing.forEach(creator::check);
    return withoutTable;
  }

  /** Creates those of the tables that are missing, and checks them all. */
  void create(List<TableLayout> tables) {
    TableCreator creator = new TableCreator(store.connection().getAdmin(), store.replies());
    creator.create(names.namespace(), creator.missing(tables));
    tables.forEach(creator::check);
  }

  /** Refuses what {@link #record} would refuse once some pipelines have gone. Changes nothing. */
  private void check(Definitions definitions, Set<String> withoutTable, Set<String> leaving) {
    if (catalog.installed()) {
      check(catalog.claims().without(leaving), definitions, withoutTable);
    }
  }

  private void record(
      Definitions definitions,
      List<String> droppedViews,
      EventSchema events,
      Set<String> withoutTable,
      StoredPipeline.@Nullable Guest guest) {
    recordEvents(events);
    definitions.models().values().forEach(catalog.models()::write);
    Optional<StoredPipeline> past = catalog.pipeline(definitions.pipeline());
    boolean hasPast = past.isPresent() || catalog.job(definitions.pipeline()).isPresent();
    change(
        claims -> {
          check(claims, definitions, withoutTable);
          OwnershipRegistry after = emptied(claims, definitions.pipeline(), droppedViews);
          for (View view : definitions.views()) {
            after = after.with(claim(after, definitions, view, hasPast));
          }
          return after;
        });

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

  /** Raises the stored version to this code's, so that older code refuses what it would misread. */
  void recordLayout() {
    Stored<Integer> stored;
    do {
      stored = meta.read(StoredCatalog.CATALOG, StoredCatalog.VERSION, Integer.class).orElse(null);
    } while ((stored == null || stored.value() < StoredCatalog.LAYOUT)
        && !meta.replace(
            StoredCatalog.CATALOG, StoredCatalog.VERSION, stored, StoredCatalog.LAYOUT));
    catalog.requireInstalled();
  }

  void recordEvents(EventSchema events) {
    recordLayout();
    meta.write(StoredCatalog.EVENT_SCHEMAS, HexFormat.of().toHexDigits(events.id()), events);
  }

  /** Gives up all the qualifiers of a pipeline that has stopped. */
  public void release(StoredPipeline pipeline) {
    List<String> views =
        pipeline.outline().views().stream().map(Manifest.ViewManifest::name).toList();
    change(claims -> emptied(claims, pipeline.name(), views));
  }

  public void forget(String pipeline) {
    change(claims -> claims.without(Set.of(pipeline)));
    meta.delete(StoredCatalog.PIPELINES, List.of(pipeline));
  }

  void change(UnaryOperator<OwnershipRegistry> change) {
    Stored<OwnershipRegistry> before;
    do {
      before =
          meta.read(StoredCatalog.CATALOG, StoredCatalog.CLAIMS, OwnershipRegistry.class)
              .orElse(null);
    } while (!meta.replace(
        StoredCatalog.CATALOG,
        StoredCatalog.CLAIMS,
        before,
        change.apply(before == null ? OwnershipRegistry.NONE : before.value())));
  }

  private static void check(
      OwnershipRegistry claims, Definitions definitions, Set<String> withoutTable) {
    definitions
        .views()
        .forEach(
            view ->
                claims.check(
                    definitions.pipeline(),
                    view.schema(),
                    view.manifest().key(),
                    !withoutTable.contains(view.name())));
  }

  private ColumnOwnership claim(
      OwnershipRegistry claims, Definitions definitions, View view, boolean hasPast) {
    String pipeline = definitions.pipeline();
    List<ColumnOwnership> all = claims.on(view.name());
    ColumnOwnership claim =
        claims.of(pipeline, view.name()).orElse(ColumnOwnership.blank(pipeline, view.schema()));
    boolean own =
        claim.hasFeatures()
            ? claim.ownInstant()
            : all.stream().anyMatch(other -> other.hasFeatures() && !other.ownInstant());
    long formerOwners = all.stream().mapToLong(ColumnOwnership::retiredUpTo).max().orElse(0);
    Set<String> readingKey =
        view.features().stream()
            .filter(Installer::readsKey)
            .map(Feature::qualifier)
            .collect(Collectors.toSet());
    return (needsRewrite(claim, all) ? claim.rewritten() : claim)
        .placed(own, view.userColumn(definitions.events()))
        .revised(
            view.schema(),
            view.manifest(),
            () -> Math.max(formerOwners, LeaseCell.lastCeiling(meta, pipeline, view.name())),
            hasPast || claim.revision() > 0)
        .overNoEvents(emptyCells(view, readingKey), readingKey);
  }

  /**
   * Layout 1 stored an empty string as NULL, and let imported cells age while their rows lived on.
   */
  private static boolean needsRewrite(ColumnOwnership claim, List<ColumnOwnership> all) {
    return claim.isOfLayoutOne()
        && (all.stream().anyMatch(ColumnOwnership::isImport)
            || claim.view().features().stream()
                .anyMatch(feature -> feature.type().kind() == ValueType.Kind.STRING));
  }

  private static boolean readsKey(Feature feature) {
    return LITERAL_OR_KEY
        .matcher(feature.value().canonical())
        .results()
        .anyMatch(match -> match.group(1) != null);
  }

  private OwnershipRegistry emptied(OwnershipRegistry claims, String pipeline, List<String> views) {
    OwnershipRegistry after = claims;
    for (String view : views) {
      after =
          claims
              .of(pipeline, view)
              .map(claim -> claim.emptied(() -> LeaseCell.lastCeiling(meta, pipeline, view)))
              .map(after::with)
              .orElse(after);
    }
    return after;
  }

  private static Map<String, String> emptyCells(View view, Set<String> readingKey) {
    @Nullable Object[] values =
        ViewWindows.overNoEvents(view, Thread.currentThread().getContextClassLoader());
    Map<String, String> cells = new HashMap<>();
    for (int i = 0; i < values.length; i++) {
      Column feature = view.features().get(i).column();
      if (values[i] != null && !readingKey.contains(feature.name())) {
        cells.put(
            feature.name(), HexFormat.of().formatHex(CellCodec.encode(feature.type(), values[i])));
      }
    }
    return cells;
  }

  private List<TableLayout> layouts(Definitions definitions) {
    List<TableLayout> tables = new ArrayList<>();
    tables.add(TableLayout.meta(names.meta()));
    tables.add(TableLayout.events(names.events(), settings));
    tables.add(TableLayout.index(names.index(), settings));
    for (View view : definitions.views()) {
      tables.add(TableLayout.view(names.view(view.name()), settings));
    }
    return tables;
  }
}
