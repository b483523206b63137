package dev.footfall.store.meta;

import dev.footfall.FootfallException;
import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Records which pipeline owns which qualifiers of every view. It is stored as one JSON document, so
 * that a compare-and-set can check and change ownership atomically.
 */
public record OwnershipRegistry(List<ColumnOwnership> claims) {
  public static final OwnershipRegistry NONE = new OwnershipRegistry(List.of());

  public Optional<ColumnOwnership> of(String pipeline, String view) {
    return claims.stream().filter(owner -> owner.isOf(pipeline, view)).findFirst();
  }

  public List<ColumnOwnership> on(String view) {
    return claims.stream().filter(owner -> owner.view().name().equals(view)).toList();
  }

  /**
   * Throws if another pipeline owns one of the view's qualifiers, or if the view is stored with a
   * different key.
   *
   * @param hasTable whether the view's table exists. If not, there are no rows, so the pipeline may
   *     change the key of its own view.
   */
  public void check(String pipeline, ViewSchema view, List<String> canonicalKey, boolean hasTable) {
    for (ColumnOwnership owner : on(view.name())) {
      boolean own = owner.pipeline().equals(pipeline);
      if (!own) {
        refuseOwned(owner, view);
      }
      if (!own || hasTable) {
        refuseOtherKey(owner, view, canonicalKey);
      }
    }
  }

  public OwnershipRegistry without(Set<String> pipelines) {
    return new OwnershipRegistry(
        claims.stream().filter(owner -> !pipelines.contains(owner.pipeline())).toList());
  }

  /** Returns a copy in which this entry replaces any earlier one for the same pipeline and view. */
  public OwnershipRegistry with(ColumnOwnership owner) {
    List<ColumnOwnership> next = new ArrayList<>(claims);
    of(owner.pipeline(), owner.view().name())
        .ifPresentOrElse(old -> next.set(next.indexOf(old), owner), () -> next.add(owner));
    return new OwnershipRegistry(next);
  }

  /** Returns each view that has features, with the features of all its pipelines. */
  public List<ViewSchema> views() {
    Map<String, ViewSchema> views = new LinkedHashMap<>();
    claims.forEach(
        owner -> views.merge(owner.view().name(), owner.view(), OwnershipRegistry::join));
    return views.values().stream().filter(view -> !view.features().isEmpty()).toList();
  }

  private static ViewSchema join(ViewSchema first, ViewSchema second) {
    List<Column> features = new ArrayList<>(first.features());
    features.addAll(second.features());
    return new ViewSchema(first.name(), first.keys(), features);
  }

  private static void refuseOwned(ColumnOwnership other, ViewSchema view) {
    List<String> both = view.features().stream().map(Column::name).filter(other::owns).toList();
    if (!both.isEmpty() && other.isImport()) {
      throw new FootfallException(
          "In %s, %s is imported. Use another name, or give it up with `footfall import --drop`."
              .formatted(view.name(), String.join(", ", both)));
    } else if (!both.isEmpty()) {
      throw new FootfallException(
          String.format(
              "In %s, the pipeline '%s' already owns %s. Use other names for these, or remove them there first."
                  + " A file that replaces that pipeline's must SET 'pipeline.name' = '%2$s', and one that"
                  + " has all of a published view's columns takes it over with `footfall upgrade`.",
              view.name(), other.pipeline(), String.join(", ", both)));
    }
  }

  private static void refuseOtherKey(
      ColumnOwnership owner, ViewSchema view, List<String> canonicalKey) {
    boolean onlyRenamed = owner.key().equals(canonicalKey);
    if (!onlyRenamed && !owner.view().keys().equals(view.keys())) {
      throw new FootfallException(
          String.format(
              "The pipeline '%s' stores %s under the key (%s), but this file groups it by (%s)."
                  + " Give the view another name, or set another footfall.namespace.",
              owner.pipeline(), view.name(), key(owner.view()), key(view)));
    }
  }

  private static String key(ViewSchema view) {
    return view.keys().stream()
        .map(column -> column.name() + " " + column.type())
        .collect(Collectors.joining(", "));
  }
}
