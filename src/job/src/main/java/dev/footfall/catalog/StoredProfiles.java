package dev.footfall.catalog;

import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.profile.ProfileJson;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.store.profile.ViewSnapshot;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Presents a view's HBase table as SQL rows. The columns are named as in the view's query, without
 * the {@code stat:} prefix.
 */
record StoredProfiles(ViewSchema view, Mode mode) implements StoredRows {
  private static final Logger LOG = LoggerFactory.getLogger(StoredProfiles.class);

  /** Says how a damaged cell is reported, since a plain SQL value cannot carry a status. */
  enum Mode {
    /** A damaged cell fails the query. */
    STRICT,
    /** A damaged cell is logged and read as NULL, so that one key cannot stop a lookup join. */
    LENIENT,
    /**
     * A damaged cell is read as NULL. An extra column gives the status of each feature that is
     * damaged, missing, incomplete, stale or still being filled.
     */
    WITH_STATUS
  }

  StoredProfiles(ViewSchema view) {
    this(view, Mode.STRICT);
  }

  static StoredProfiles withStatus(ViewSchema view) {
    return new StoredProfiles(view, Mode.WITH_STATUS);
  }

  StoredProfiles forLookups() {
    return mode == Mode.STRICT ? new StoredProfiles(view, Mode.LENIENT) : this;
  }

  @Override
  public List<Column> columns() {
    List<Column> columns = new ArrayList<>(view.keys());
    for (Column feature : view.features()) {
      String bare =
          feature.name().startsWith(Rows.DEFAULT_PREFIX)
              ? feature.name().substring(Rows.DEFAULT_PREFIX.length())
              : feature.name();
      columns.add(
          key().contains(bare) || bare.contains(":") ? feature : new Column(bare, feature.type()));
    }
    columns.add(new Column(ViewSchema.AS_OF, ValueType.INSTANT));
    if (mode == Mode.WITH_STATUS) {
      columns.add(
          new Column(ProfileJson.STATUS, ValueType.map(ValueType.STRING, ValueType.STRING)));
    }
    return columns;
  }

  @Override
  public List<String> key() {
    return view.keys().stream().map(Column::name).toList();
  }

  @Override
  public Optional<List<Read>> find(Conditions conditions) {
    List<List<String>> found = conditions.prefixes(view.keys());
    return found.get(0).isEmpty()
        ? Optional.empty()
        : Optional.of(
            List.of(
                (store, userCode) -> {
                  ProfileLookup reader = store.profiles(view);
                  return found.stream().flatMap(reader::find).map(values(store));
                }));
  }

  @Override
  public boolean isKeyLookup(Conditions conditions) {
    return conditions.prefixes(view.keys()).get(0).size() == view.keys().size();
  }

  @Override
  public Read scan(KeyRange range) {
    return (store, userCode) -> store.profiles(view).find(range).map(values(store));
  }

  private Function<Found, @Nullable Object[]> values(Store store) {
    if (mode != Mode.WITH_STATUS) {
      return row -> values(checked(row), 0);
    }
    ViewSnapshot snapshot = store.snapshot(view);
    long staleBefore =
        System.currentTimeMillis() - store.settings().get(StoreSettings.STALE_AFTER).toMillis();
    Map<String, String> stale = new TreeMap<>();
    view.features().stream()
        .map(Column::name)
        .filter(feature -> snapshot.currentAt(feature) < staleBefore)
        .forEach(feature -> stale.put(feature, "stale"));
    return row -> {
      Map<String, String> statuses = new TreeMap<>(stale);
      snapshot
          .incomplete(view, row)
          .forEach(
              (feature, readiness) ->
                  statuses.put(feature, readiness.filling() ? "filling" : "incomplete"));
      statuses.putAll(row.missing());
      @Nullable Object[] values = values(row, 1);
      values[values.length - 1] = statuses;
      return values;
    };
  }

  private Found checked(Found row) {
    if (mode == Mode.STRICT) {
      return row.requireReadable();
    }
    row.unreadable().values().forEach(damage -> LOG.warn("A lookup gives NULL. {}", damage));
    return row;
  }

  /**
   * Returns a row's key, features and as-of time, followed by {@code extra} empty elements for the
   * caller to fill.
   */
  private @Nullable Object[] values(Found row, int extra) {
    @Nullable Object[] values = Rows.values(view, row.profile(), 1 + extra);
    long asOf = row.profile().asOf();
    values[values.length - 1 - extra] =
        asOf == ProfileLookup.NO_AS_OF ? null : Instant.ofEpochMilli(asOf);
    return values;
  }
}
