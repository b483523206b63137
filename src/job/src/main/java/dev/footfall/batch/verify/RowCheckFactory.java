package dev.footfall.batch.verify;

import dev.footfall.feature.View;
import dev.footfall.schema.Profile;
import dev.footfall.store.Store;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.window.ViewWindows;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Fetches subjects' rows and opens their hearings, one at a time. For one thread. */
final class RowCheckFactory {
  private static final int ROWS_AT_ONCE = 500;

  private final AuditScope scope;
  private final List<ProfileLookup> profiles;
  private final List<ViewWindows> windows;

  RowCheckFactory(AuditScope scope, Store store, ClassLoader userCode) {
    this.scope = scope;
    List<View> views = scope.definitions().views();
    profiles = views.stream().map(view -> store.tolerantProfiles(view.schema())).toList();
    windows = views.stream().map(view -> ViewWindows.inMemory(view, userCode)).toList();
  }

  /** The profiles that are stored now. */
  Map<AuditKey, Profile> rows(Collection<AuditKey> subjects) {
    Map<AuditKey, Profile> rows = new HashMap<>();
    subjects.stream()
        .filter(subject -> !subject.isIndexRow())
        .collect(Collectors.groupingBy(AuditKey::view))
        .forEach(
            (view, all) -> {
              for (int from = 0; from < all.size(); from += ROWS_AT_ONCE) {
                fetch(view, all.subList(from, Math.min(all.size(), from + ROWS_AT_ONCE)), rows);
              }
            });
    return rows;
  }

  RowCheck open(AuditKey subject, @Nullable Profile row) {
    return subject.isIndexRow()
        ? new IndexRowCheck(scope, subject)
        : new ProfileRowCheck(scope, subject, windows.get(subject.view()), row);
  }

  private void fetch(int view, List<AuditKey> subjects, Map<AuditKey, Profile> rows) {
    profiles
        .get(view)
        .get(subjects.stream().map(subject -> subject.columns(scope.definitions())).toList())
        .stream()
        .flatMap(Optional::stream)
        .forEach(row -> rows.put(AuditKey.of(view, row.key()), row));
  }
}
