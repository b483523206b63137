package dev.footfall.schema;

import dev.footfall.FootfallException;
import dev.footfall.schema.Manifest.FeatureManifest;
import dev.footfall.schema.Manifest.ViewManifest;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says what an upgrade from one definitions file to another does to each feature and its state.
 *
 * @param refusals the reasons why the new file cannot use the old state, each with advice on what
 *     to do
 */
public record UpgradePlan(
    List<Change> changes,
    List<String> droppedViews,
    List<RequestChange> requestViews,
    List<String> refusals) {

  /** What happens to a feature. */
  public enum Kind {
    KEPT,
    RENAMED,
    ADDED,
    /** It keeps its state, and also counts new parts of a union. */
    EXTENDED,
    CHANGED,

    DROPPED
  }

  /**
   * What happens to one feature.
   *
   * @param formerly the feature's old qualifier, if it is renamed
   * @param filled whether the feature needs new state, which must be filled from stored events
   */
  public record Change(
      String view, String qualifier, Kind kind, @Nullable String formerly, boolean filled) {}

  /**
   * What happens to one request view, which has no state: it is kept, added, changed or dropped.
   */
  public record RequestChange(String view, Kind kind) {}

  public static UpgradePlan between(Manifest before, Manifest after) {
    List<Change> changes = new ArrayList<>();
    for (ViewManifest view : after.views()) {
      changes.addAll(changes(before.view(view.name()).orElse(emptied(view)), view));
    }
    List<ViewManifest> dropped =
        before.views().stream().filter(view -> after.view(view.name()).isEmpty()).toList();
    dropped.forEach(view -> changes.addAll(changes(view, emptied(view))));
    return new UpgradePlan(
        changes,
        dropped.stream().map(ViewManifest::name).toList(),
        requestChanges(before, after),
        refusals(before, after));
  }

  /** Whether every feature and every request view stays as it is. */
  public boolean keepsAll() {
    return Stream.concat(
            changes.stream().map(Change::kind), requestViews.stream().map(RequestChange::kind))
        .allMatch(Kind.KEPT::equals);
  }

  /** Returns this plan if it has no refusals, and otherwise throws them. */
  public UpgradePlan requireSafe() {
    if (!refusals.isEmpty()) {
      throw new FootfallException(String.join(" ", refusals));
    }
    return this;
  }

  private static List<Change> changes(ViewManifest before, ViewManifest after) {
    List<FeatureManifest> unmatched = new ArrayList<>(before.features());
    unmatched.removeIf(old -> has(after, old));
    Set<String> oldNames = names(before);
    List<Change> changes = new ArrayList<>();
    for (FeatureManifest feature : after.features()) {
      String name = feature.qualifier();
      Optional<FeatureManifest> sameMeaning =
          unmatched.stream()
              .filter(old -> old.fingerprint().equals(feature.fingerprint()))
              .findFirst();
      if (has(before, feature)) {
        changes.add(new Change(after.name(), name, Kind.KEPT, null, false));
      } else if (sameMeaning.isPresent()) {
        unmatched.remove(sameMeaning.get());
        changes.add(
            new Change(after.name(), name, Kind.RENAMED, sameMeaning.get().qualifier(), false));
      } else {
        boolean filled =
            feature.measures().stream()
                .anyMatch(measure -> !before.termsOf(measure).equals(after.termsOf(measure)));
        Kind kind =
            !oldNames.contains(name)
                ? Kind.ADDED
                : filled && keepsMeasures(before, feature) ? Kind.EXTENDED : Kind.CHANGED;
        changes.add(new Change(after.name(), name, kind, null, filled));
      }
    }
    Set<String> newNames = names(after);
    unmatched.stream()
        .filter(old -> !newNames.contains(old.qualifier()))
        .forEach(
            old ->
                changes.add(new Change(after.name(), old.qualifier(), Kind.DROPPED, null, false)));
    return changes;
  }

  private static List<RequestChange> requestChanges(Manifest before, Manifest after) {
    List<RequestChange> changes = new ArrayList<>();
    for (Manifest.RequestViewManifest view : after.requestViews()) {
      Kind kind =
          before
              .requestView(view.name())
              .map(old -> old.equals(view) ? Kind.KEPT : Kind.CHANGED)
              .orElse(Kind.ADDED);
      changes.add(new RequestChange(view.name(), kind));
    }
    before.requestViews().stream()
        .filter(old -> after.requestView(old.name()).isEmpty())
        .forEach(old -> changes.add(new RequestChange(old.name(), Kind.DROPPED)));
    return changes;
  }

  private static List<String> refusals(Manifest before, Manifest after) {
    List<String> refusals = new ArrayList<>();
    if (!before.pipeline().equals(after.pipeline())) {
      refusals.add(
          "The state belongs to the pipeline '%s', not '%s'. SET 'pipeline.name' = '%1$s', or start the other with `footfall run`."
              .formatted(before.pipeline(), after.pipeline()));
    }

    if (!ZoneId.of(before.zone()).getRules().equals(ZoneId.of(after.zone()).getRules())) {
      refusals.add(
          "The time zone changes from %s to %s, but saved windows and the index are cut at the old midnights. Rebuild the pipeline in the new zone with `footfall run --fresh`."
              .formatted(before.zone(), after.zone()));
    }
    for (Manifest.Table table : after.tables()) {
      before
          .table(table.id())
          .filter(old -> !old.key().equals(table.key()))
          .ifPresent(old -> refusals.add(keyChange(old, table)));
    }
    for (ViewManifest view : after.views()) {
      if (before.view(view.name()).filter(old -> !old.sharesKey(view)).isPresent()) {
        refusals.add(
            "The key of %s changes, but its state and rows are stored under the old one. Give the view a new name; it is then filled from history."
                .formatted(view.name()));
      }
      if (before.view(view.name()).filter(old -> losesTerms(old, view)).isPresent()) {
        refusals.add(
            "The saved state of %s counts a branch that these definitions lack. Start them with `footfall run --from`, where the savepoint can be read."
                .formatted(view.name()));
      }
    }
    return refusals;
  }

  private static String keyChange(Manifest.Table before, Manifest.Table after) {
    return "The primary key of %s changes from %s to %s, but its records are stored under the old one. Declare a table with another name and topic, or rebuild the pipeline with `footfall run --fresh`."
        .formatted(after.name(), keyOf(before), keyOf(after));
  }

  private static String keyOf(Manifest.Table table) {
    return table.key().isEmpty() ? "none" : "(" + table.key() + ")";
  }

  private static boolean has(ViewManifest view, FeatureManifest feature) {
    return view.features().stream()
        .anyMatch(
            its -> sharesState(its, feature) && its.fingerprint().equals(feature.fingerprint()));
  }

  private static boolean keepsMeasures(ViewManifest view, FeatureManifest feature) {
    return view.features().stream().anyMatch(its -> sharesState(its, feature));
  }

  /** The order of a feature's measures depends on the features before it, so it does not count. */
  private static boolean sharesState(FeatureManifest one, FeatureManifest other) {
    return one.qualifier().equals(other.qualifier())
        && Set.copyOf(one.measures()).equals(Set.copyOf(other.measures()));
  }

  private static Set<String> names(ViewManifest view) {
    return view.features().stream().map(FeatureManifest::qualifier).collect(Collectors.toSet());
  }

  private static ViewManifest emptied(ViewManifest view) {
    return new ViewManifest(view.name(), view.key(), List.of());
  }

  /** Happens only if the definitions were named after other state than the one that is restored. */
  private static boolean losesTerms(ViewManifest before, ViewManifest after) {
    return after.measures().stream()
        .anyMatch(measure -> !after.termsOf(measure).containsAll(before.termsOf(measure)));
  }
}
