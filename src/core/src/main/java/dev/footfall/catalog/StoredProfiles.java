package dev.footfall.catalog;

import dev.footfall.feature.Column;
import dev.footfall.feature.ViewSchema;
import dev.footfall.store.KeyRange;
import dev.footfall.store.ProfileJson;
import dev.footfall.store.ProfileReader;
import dev.footfall.value.ValueType;
import dev.footfall.window.Profile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A stored view. Its columns are named as in its query, so without {@code stat:}. */
record StoredProfiles(ViewSchema view) implements StoredRows {
  private static final int MOST_KEYS = 10_000;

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
    columns.add(new Column(ProfileJson.AS_OF, ValueType.INSTANT));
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
                  ProfileReader reader = store.profiles(view);
                  return found.stream().flatMap(reader::startingWith).map(this::values);
                }));
  }

  @Override
  public Read scan(KeyRange range) {
    return (store, userCode) -> store.profiles(view).scan(range).map(this::values);
  }

  private @Nullable Object[] values(Profile profile) {
    @Nullable Object[] values = Rows.values(view, profile, 1);
    values[values.length - 1] = Instant.ofEpochMilli(profile.asOf());
    return values;
  }
}
