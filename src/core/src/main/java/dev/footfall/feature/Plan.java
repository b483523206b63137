package dev.footfall.feature;

import dev.footfall.FootfallException;
import dev.footfall.feature.Outline.FeatureOutline;
import dev.footfall.feature.Outline.ViewOutline;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of one file's state under another file.
 *
 * @param refusals why the state cannot serve the new file, each with the way forward
 */
public record Plan(List<Change> changes, List<String> droppedViews, List<String> refusals) {

  /** What happens to a feature. */
  public enum Kind {
    KEPT,
    RENAMED,
    ADDED,
    CHANGED,
    DROPPED
  }

  /**
   * One feature's fate.
   *
   * @param formerly its qualifier before, if it is renamed
   * @param filled whether it needs state that only stored events can give
   */
  public record Change(
      String view, String qualifier, Kind kind, @Nullable String formerly, boolean filled) {}

  public static Plan between(Outline before, Outline after) {
    List<Change> changes = new ArrayList<>();
    for (ViewOutline view : after.views()) {
      changes.addAll(changes(before.view(view.name()).orElse(emptied(view)), view));
    }
    List<ViewOutline> dropped =
        before.views().stream().filter(view -> after.view(view.name()).isEmpty()).toList();
    dropped.forEach(view -> changes.addAll(changes(view, emptied(view))));
    return new Plan(
        changes, dropped.stream().map(ViewOutline::name).toList(), refusals(before, after));
  }

  /** Returns this plan, or throws its refusals. */
  public Plan requireSafe() {
    if (!refusals.isEmpty()) {
      throw new FootfallException(String.join(" ", refusals));
    }
    return this;
  }

  private static List<Change> changes(ViewOutline before, ViewOutline after) {
    List<FeatureOutline> unmatched = new ArrayList<>(before.features());
    unmatched.removeAll(after.features());
    Set<String> oldNames = names(before);
    List<Change> changes = new ArrayList<>();
    for (FeatureOutline feature : after.features()) {
      String name = feature.qualifier();
      Optional<FeatureOutline> twin =
          unmatched.stream()
              .filter(old -> old.fingerprint().equals(feature.fingerprint()))
              .findFirst();
      if (before.features().contains(feature)) {
        changes.add(new Change(after.name(), name, Kind.KEPT, null, false));
      } else if (twin.isPresent()) {
        unmatched.remove(twin.get());
        changes.add(new Change(after.name(), name, Kind.RENAMED, twin.get().qualifier(), false));
      } else {
        boolean filled = !before.measures().containsAll(feature.measures());
        changes.add(
            new Change(
                after.name(),
                name,
                oldNames.contains(name) ? Kind.CHANGED : Kind.ADDED,
                null,
                filled));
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

  private static List<String> refusals(Outline before, Outline after) {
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
    for (ViewOutline view : after.views()) {
      if (before.view(view.name()).filter(old -> !old.key().equals(view.key())).isPresent()) {
        refusals.add(
            "The key of %s changes, but its state and rows are stored under the old one. Give the view a new name; it is then filled from history."
                .formatted(view.name()));
      }
    }
    return refusals;
  }

  private static Set<String> names(ViewOutline view) {
    return view.features().stream().map(FeatureOutline::qualifier).collect(Collectors.toSet());
  }

  private static ViewOutline emptied(ViewOutline view) {
    return new ViewOutline(view.name(), view.key(), List.of());
  }
}
