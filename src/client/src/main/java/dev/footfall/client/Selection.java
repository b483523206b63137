package dev.footfall.client;

import dev.footfall.FootfallException;
import dev.footfall.event.text.TypedKeys;
import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.mirror.MirrorReader;
import dev.footfall.store.mirror.ServingLookup;
import dev.footfall.store.profile.ProfileJson;
import dev.footfall.store.profile.ProfileRows;
import dev.footfall.store.profile.ViewSnapshot;
import dev.footfall.value.ValueType;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The features that a query selects, resolved against one snapshot of the view's metadata. Queries
 * share a selection until the snapshot is refreshed.
 */
final class Selection {
  final ViewSnapshot view;
  final ViewSchema chosen;
  final ProfileRows rows;
  final ServingLookup lookup;
  final ProfileJson json;
  private final boolean hasOnlyTextKeys;
  private final Map<String, Integer> indexes;

  Selection(Store store, MirrorReader mirror, ViewSnapshot view, List<String> features) {
    this.view = view;
    ViewSchema all = view.schema();
    chosen =
        features.isEmpty()
            ? all
            : new ViewSchema(
                all.name(), all.keys(), features.stream().map(all::feature).distinct().toList());
    json = new ProfileJson(chosen);
    rows = view.rows(chosen);
    lookup = store.servingLookup(mirror, view, rows);
    hasOnlyTextKeys =
        chosen.keys().stream().allMatch(column -> column.type().equals(ValueType.STRING));
    indexes = chosen.featureIndexes();
  }

  SqlTypes types() {
    return SqlTypes.of(
        chosen.keys().stream().map(Column::name).toList(),
        Stream.concat(chosen.keys().stream(), chosen.features().stream()).toList());
  }

  int indexOf(String feature) {
    Integer index = indexes.get(feature);
    return index != null ? index : chosen.features().indexOf(chosen.feature(feature));
  }

  /** Applies {@link #key} to complete keys. */
  List<List<String>> keys(List<List<String>> typed) {
    List<List<String>> keys = new ArrayList<>(typed.size());
    for (List<String> each : typed) {
      keys.add(key(each, true));
    }
    return keys;
  }

  /**
   * Checks the texts of a complete key, or of its first columns, and converts them to the form that
   * row keys use.
   */
  List<String> key(List<String> typed, boolean complete) {
    List<Column> columns = chosen.keys();
    if (complete
        ? typed.size() != columns.size()
        : typed.isEmpty() || typed.size() > columns.size()) {
      throw new FootfallException(
          "The key of %s is (%s)."
              .formatted(
                  chosen.name(),
                  columns.stream().map(Column::name).collect(Collectors.joining(", "))));
    }
    for (int i = 0; i < typed.size(); i++) {
      ClientContext.checkKey(typed.get(i));
    }
    return hasOnlyTextKeys ? typed : TypedKeys.normalize(chosen, typed, ZoneOffset.UTC);
  }
}
