package dev.footfall.erasure;

import dev.footfall.admin.Archive;
import dev.footfall.admin.Remnant;
import dev.footfall.schema.UserField;
import dev.footfall.schema.ViewSchema;
import dev.footfall.value.ValueText;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Selects the archived feature values that may reveal an erased user's id in rows of other keys,
 * such as a product's list of recent buyers.
 */
final class ArchivedIds implements BiPredicate<Archive.Entry, Integer> {
  private record Name(String view, String qualifier) {}

  private final Set<String> users;
  private final List<Remnant> remnants;
  private final Set<Name> defined = new HashSet<>();
  private final Set<Name> mayShowIds = new HashSet<>();
  private final Set<Name> showPlainIds = new HashSet<>();

  ArchivedIds(
      Set<String> users,
      List<Remnant> remnants,
      List<ViewSchema> views,
      List<UserSearch> pipelines,
      Set<UserField> fields) {
    this.users = users;
    this.remnants = remnants;
    views.forEach(
        view ->
            view.features().forEach(feature -> defined.add(new Name(view.name(), feature.name()))));
    for (UserSearch pipeline : pipelines) {
      Set<UserField> named = new HashSet<>(pipeline.inTopic(fields));
      named.addAll(FieldReach.joinedBy(pipeline.table()));
      pipeline
          .views()
          .forEach(
              (view, exposure) -> {
                for (String qualifier : exposure.featuresShowing(named)) {
                  mayShowIds.add(new Name(view, qualifier));
                  if (exposure.showsPlainIds(qualifier)) {
                    showPlainIds.add(new Name(view, qualifier));
                  }
                }
              });
    }
  }

  /**
   * Whether to delete a value. A value that contains plain ids is searched for the erased ones. A
   * value that is computed from ids cannot be searched, so it is deleted under every key for which
   * the user had events. If the feature has been dropped, its definition is unknown, so only its
   * strings are searched.
   */
  @Override
  public boolean test(Archive.Entry entry, Integer feature) {
    Name name = new Name(entry.view().name(), entry.view().features().get(feature).name());
    Object value = entry.profile().values()[feature];
    if (!defined.contains(name)) {
      return hasId(value, false);
    }
    return (mayShowIds.contains(name) && hasId(value, true))
        || (!showPlainIds.contains(name)
            && remnants.stream()
                .anyMatch(
                    remnant ->
                        remnant.view().equals(name.view())
                            && remnant.qualifiers().contains(name.qualifier())
                            && remnant.keys().contains(Remnant.hash(entry.profile().key()))));
  }

  private boolean hasId(@Nullable Object value, boolean asNumber) {
    if (value instanceof Map<?, ?> map) {
      return map.keySet().stream().anyMatch(key -> hasId(key, asNumber));
    } else if (value instanceof List<?> list) {
      return list.stream().anyMatch(part -> hasId(part, asNumber));
    }
    return value != null
        && (asNumber || value instanceof String)
        && users.contains(ValueText.format(value));
  }
}
