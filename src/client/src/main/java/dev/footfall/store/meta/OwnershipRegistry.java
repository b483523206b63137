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

/** Which pipeline owns which qualifiers of which view. It is one document, so claims are atomic. */
public record OwnershipRegistry(List<ColumnOwnership> claims) {
  public static final OwnershipRegistry NONE = new OwnershipRegistry(List.of());

  public Optional<ColumnOwnership> of(String pipeline, String view) {
    return claims.stream().filter(claim -> claim.isOf(pipeline, view)).findFirst();
  }

  public List<ColumnOwnership> on(String view) {
    return claims.stream().filter(claim -> claim.view().name().equals(view)).toList();
  }

  /**
   * Throws if the pipeline cannot have the view.
   *
   * @param hasTable if not, the view has no rows, and its owner may change its key
   */
  public void check(String pipeline, ViewSchema view, List<String> canonicalKey, boolean hasTable) {
    for (ColumnOwnership claim : on(view.name())) {
      boolean own = claim.pipeline().equals(pipeline);
      if (!own) {
        refuseOwned(claim, view);
      }
      if (!own || hasTable) {
        refuseOtherKey(claim, view, canonicalKey);
      }
    }
  }

  public OwnershipRegistry without(Set<String> pipelines) {
    return new OwnershipRegistry(
        claims.stream().filter(claim -> !pipelines.contains(claim.pipeline())).toList());
  }

  /** These claims, with this one in the place of its predecessor. */
  public OwnershipRegistry with(ColumnOwnership claim) {
    List<ColumnOwnership> next = new ArrayList<>(claims);
    of(claim.pipeline(), claim.view().name())
        .ifPresentOrElse(old -> next.set(next.indexOf(old), claim), () -> next.add(claim));
    return new OwnershipRegistry(next);
  }

  /** Each view that has features, with those of all its pipelines. */
  public List<ViewSchema> views() {
    Map<String, ViewSchema> views = new LinkedHashMap<>();
    claims.forEach(
        claim -> views.merge(claim.view().name(), claim.view(), OwnershipRegistry::join));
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
      ColumnOwnership claim, ViewSchema view, List<String> canonicalKey) {
    boolean onlyRenamed = claim.key().equals(canonicalKey);
    if (!onlyRenamed && !claim.view().keys().equals(view.keys())) {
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
