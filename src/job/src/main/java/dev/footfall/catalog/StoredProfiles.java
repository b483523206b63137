package dev.footfall.catalog;

import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A stored view. Its columns are named as in its query, so without {@code stat:}. */
record StoredProfiles(ViewSchema view, Form form) implements StoredRows {
  private static final Logger LOG = LoggerFactory.getLogger(StoredProfiles.class);
  private static final int MOST_KEYS = 10_000;

  /** What a damaged cell does, since a plain SQL value has no status. */
  enum Form {
    /** It fails the query. */
    STRICT,
    /** It is NULL and is logged, so that one key cannot stop a stream's lookup join. */
    LENIENT,
    /** It is NULL. A last column has the status of each value that cannot be taken as it stands. */
    WITH_STATUS
  }

  StoredProfiles(ViewSchema view) {
    this(view, Form.STRICT);
  }

  static StoredProfiles withStatus(ViewSchema view) {
    return new StoredProfiles(view, Form.WITH_STATUS);
  }

  StoredProfiles forLookups() {
    return form == Form.STRICT ? new StoredProfiles(view, Form.LENIENT) : this;
  }

  @Override
  public List<Column> columns() {
    List<Column> columns = new ArrayList<>(view.keys());
    for (Column feature : view.features()) {
      String bare =
          feature.name().startsWith(Rows.USUAL_PREFIX)
              ? feature.name().substring(Rows.USUAL_PREFIX.length())
              : feature.name();
      columns.add(
          key().contains(bare) || bare.contains(":") ? feature : new Column(bare, feature.type()));
    }
    columns.add(new Column(ViewSchema.AS_OF, ValueType.INSTANT));
    if (form == Form.WITH_STATUS) {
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
    List<List<String>> prefixes = List.of(List.of());
    for (Column column : view.keys()) {
      List<String> texts = conditions.texts(column).orElse(List.of());
      if (texts.isEmpty()
          || (prefixes.size() > 1 && (long) texts.size() * prefixes.size() > MOST_KEYS)) {
        break;
      }
      prefixes =
          prefixes.stream()
              .flatMap(
                  prefix ->
                      texts.stream()
                          .map(text -> Stream.concat(prefix.stream(), Stream.of(text)).toList()))
              .toList();
    }
    List<List<String>> found = prefixes;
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
  public Read scan(KeyRange range) {
    return (store, userCode) -> store.profiles(view).find(range).map(values(store));
  }

  private Function<Found, @Nullable Object[]> values(Store store) {
    if (form != Form.WITH_STATUS) {
      return row -> values(checked(row), 0);
    }
    ViewSnapshot snapshot = store.snapshot(view);
    return row -> {
      Map<String, String> statuses = new TreeMap<>();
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
    if (form == Form.STRICT) {
      return row.requireReadable();
    }
    row.unreadable().values().forEach(damage -> LOG.warn("A lookup gives NULL. {}", damage));
    return row;
  }

  /** The key, the features and the instant, with room for so many more. */
  private @Nullable Object[] values(Found row, int more) {
    @Nullable Object[] values = Rows.values(view, row.profile(), 1 + more);
    long asOf = row.profile().asOf();
    values[values.length - 1 - more] =
        asOf == ProfileLookup.NO_INSTANT ? null : Instant.ofEpochMilli(asOf);
    return values;
  }
}
