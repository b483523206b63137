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

/** Picks the archived values of other keys that show an erased user's id. */
final class ArchivedIds implements BiPredicate<Archive.Entry, Integer> {
  private record Name(String view, String qualifier) {}

  private final Set<String> users;
  private final List<Remnant> remnants;
  private final Set<Name> defined = new HashSet<>();
  private final Set<Name> showing = new HashSet<>();
  private final Set<Name> plain = new HashSet<>();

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
      pipeline
          .views()
          .forEach(
              (view, exposure) -> {
                for (String qualifier : exposure.showing(pipeline.inTopic(fields))) {
                  showing.add(new Name(view, qualifier));
                  if (exposure.showsPlainIds(qualifier)) {
                    plain.add(new Name(view, qualifier));
                  }
                }
              });
    }
  }

  /**
   * A value that is worked out from ids cannot be searched, so it goes wherever the user had
   * events. What a feature that no longer exists was made from is not known, so only its texts are
   * searched.
   */
  @Override
  public boolean test(Archive.Entry entry, Integer feature) {
    Name name = new Name(entry.view().name(), entry.view().features().get(feature).name());
    Object value = entry.profile().values()[feature];
    if (!defined.contains(name)) {
      return hasId(value, false);
    }
    return (showing.contains(name) && hasId(value, true))
        || (!plain.contains(name)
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
