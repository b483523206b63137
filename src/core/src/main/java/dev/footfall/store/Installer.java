package dev.footfall.store;

import dev.footfall.feature.Column;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.Outline;
import dev.footfall.feature.View;
import dev.footfall.store.MetaTable.Stored;
import dev.footfall.value.ValueType;
import dev.footfall.window.ViewWindows;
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
final class Installer {
  /** In a canonical text, a quoted literal or else a reference to a key column. */
  private static final Pattern LITERAL_OR_KEY = Pattern.compile("'[^']*'|(\\bkey\\(\\d+\\))");

  private final MetaTable meta;
  private final StoredCatalog catalog;

  Installer(MetaTable meta, StoredCatalog catalog) {
    this.meta = meta;
    this.catalog = catalog;
  }

  /** Refuses what {@link #record} would refuse once some pipelines have gone. Changes nothing. */
  void check(Definitions definitions, Set<String> withoutTable, Set<String> leaving) {
    if (catalog.installed()) {
      check(catalog.claims().without(leaving), definitions, withoutTable);
    }
  }

  void record(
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
          Claims after = emptied(claims, definitions.pipeline(), droppedViews);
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
            Outline.of(definitions),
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
  void release(StoredPipeline pipeline) {
    List<String> views =
        pipeline.outline().views().stream().map(Outline.ViewOutline::name).toList();
    change(claims -> emptied(claims, pipeline.name(), views));
  }

  void forget(String pipeline) {
    change(claims -> claims.without(Set.of(pipeline)));
    meta.delete(StoredCatalog.PIPELINES, List.of(pipeline));
  }

  void change(UnaryOperator<Claims> change) {
    Stored<Claims> before;
    do {
      before = meta.read(StoredCatalog.CATALOG, StoredCatalog.CLAIMS, Claims.class).orElse(null);
    } while (!meta.replace(
        StoredCatalog.CATALOG,
        StoredCatalog.CLAIMS,
        before,
        change.apply(before == null ? Claims.NONE : before.value())));
  }

  private static void check(Claims claims, Definitions definitions, Set<String> withoutTable) {
    definitions
        .views()
        .forEach(
            view ->
                claims.check(definitions.pipeline(), view, !withoutTable.contains(view.name())));
  }

  private Claim claim(Claims claims, Definitions definitions, View view, boolean hasPast) {
    String pipeline = definitions.pipeline();
    List<Claim> all = claims.on(view.name());
    Claim claim = claims.of(pipeline, view.name()).orElse(Claim.blank(pipeline, view.schema()));
    boolean own =
        claim.hasFeatures()
            ? claim.ownInstant()
            : all.stream().anyMatch(other -> other.hasFeatures() && !other.ownInstant());
    long formerOwners = all.stream().mapToLong(Claim::retiredUpTo).max().orElse(0);
    Set<String> readingKey =
        view.features().stream()
            .filter(Installer::readsKey)
            .map(Feature::qualifier)
            .collect(Collectors.toSet());
    return (needsRewrite(claim, all) ? claim.rewritten() : claim)
        .placed(own, view.userColumn(definitions.events()))
        .revised(
            view.schema(),
            Outline.ViewOutline.of(view),
            () -> Math.max(formerOwners, LeaseCell.lastCeiling(meta, pipeline, view.name())),
            hasPast || claim.revision() > 0)
        .overNoEvents(emptyCells(view, readingKey), readingKey);
  }

  /**
   * Layout 1 stored an empty string as NULL, and let imported cells age while their rows lived on.
   */
  private static boolean needsRewrite(Claim claim, List<Claim> all) {
    return claim.isOfLayoutOne()
        && (all.stream().anyMatch(Claim::isImport)
            || claim.view().features().stream()
                .anyMatch(feature -> feature.type().kind() == ValueType.Kind.STRING));
  }

  private static boolean readsKey(Feature feature) {
    return LITERAL_OR_KEY
        .matcher(feature.value().canonical())
        .results()
        .anyMatch(match -> match.group(1) != null);
  }

  private Claims emptied(Claims claims, String pipeline, List<String> views) {
    Claims after = claims;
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
}
