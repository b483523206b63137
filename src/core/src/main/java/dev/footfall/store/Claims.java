package dev.footfall.store;

import dev.footfall.FootfallException;
import dev.footfall.feature.Column;
import dev.footfall.feature.ViewSchema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Which pipeline owns which qualifiers of which view. It is one document, so claims are atomic. */
record Claims(List<Claim> claims) {
  static final Claims NONE = new Claims(List.of());

  /** One pipeline's part of a view. */
  record Claim(String pipeline, ViewSchema view) {}

  /**
   * These claims, with the pipeline's part of each view replaced.
   *
   * @param withoutTable views that have no rows, so that their owner may change their key
   */
  Claims with(String pipeline, List<ViewSchema> views, Set<String> withoutTable) {
    List<Claim> next = new ArrayList<>(claims);
    for (ViewSchema view : views) {
      int place = -1;
      for (int i = 0; i < next.size(); i++) {
        Claim claim = next.get(i);
        if (!claim.view().name().equals(view.name())) {
          continue;
        }
        if (claim.pipeline().equals(pipeline)) {
          place = i;
        } else {
          refuseOwned(claim, view);
        }
        if (place != i || !withoutTable.contains(view.name())) {
          refuseOtherKey(claim, view);
        }
      }
      if (place < 0) {
        next.add(new Claim(pipeline, view));
      } else {
        next.set(place, new Claim(pipeline, view));
      }
    }
    return new Claims(next);
  }

  /** Each view with the features of all its pipelines. */
  List<ViewSchema> views() {
    Map<String, ViewSchema> views = new LinkedHashMap<>();
    claims.forEach(claim -> views.merge(claim.view().name(), claim.view(), Claims::join));
    return List.copyOf(views.values());
  }

  private static ViewSchema join(ViewSchema first, ViewSchema second) {
    List<Column> features = new ArrayList<>(first.features());
    features.addAll(second.features());
    return new ViewSchema(first.name(), first.keys(), features);
  }

  private static void refuseOwned(Claim other, ViewSchema view) {
    List<String> owned = other.view().features().stream().map(Column::name).toList();
    List<String> both = view.features().stream().map(Column::name).filter(owned::contains).toList();
    if (!both.isEmpty()) {
      throw new FootfallException(
          String.format(
              "In %s, the pipeline '%s' already owns %s. Use other feature names, or"
                  + " SET 'pipeline.name' = '%2$s' if this file replaces that pipeline's.",
              view.name(), other.pipeline(), String.join(", ", both)));
    }
  }

  private static void refuseOtherKey(Claim claim, ViewSchema view) {
    if (!claim.view().keys().equals(view.keys())) {
      throw new FootfallException(
          String.format(
              "The pipeline '%s' stores %s under the key (%s), but this file groups it by (%s)."
                  + " Give the view another name, or set another footfall.namespace.",
              claim.pipeline(), view.name(), key(claim.view()), key(view)));
    }
  }

  private static String key(ViewSchema view) {
    return view.keys().stream()
        .map(column -> column.name() + " " + column.type())
        .collect(Collectors.joining(", "));
  }
}
