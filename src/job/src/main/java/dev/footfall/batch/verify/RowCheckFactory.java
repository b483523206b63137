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

/**
 * Fetches stored rows and creates their {@link RowCheck}s. The checks of a view share one set of
 * in-memory windows, so each check must be finished before the next is opened. Not thread-safe.
 */
final class RowCheckFactory {
  private static final int ROWS_PER_BATCH = 500;

  private final AuditScope scope;
  private final List<ProfileLookup> profiles;
  private final List<ViewWindows> windows;

  RowCheckFactory(AuditScope scope, Store store, ClassLoader userCode) {
    this.scope = scope;
    List<View> views = scope.definitions().views();
    profiles = views.stream().map(view -> store.tolerantProfiles(view.schema())).toList();
    windows = views.stream().map(view -> ViewWindows.inMemory(view, userCode)).toList();
  }

  /**
   * Fetches the current rows of the views. Index rows and missing rows have no entry in the result.
   */
  Map<AuditKey, Profile> rows(Collection<AuditKey> keys) {
    Map<AuditKey, Profile> rows = new HashMap<>();
    keys.stream()
        .filter(key -> !key.isIndexRow())
        .collect(Collectors.groupingBy(AuditKey::view))
        .forEach(
            (view, all) -> {
              for (int from = 0; from < all.size(); from += ROWS_PER_BATCH) {
                fetch(view, all.subList(from, Math.min(all.size(), from + ROWS_PER_BATCH)), rows);
              }
            });
    return rows;
  }

  RowCheck open(AuditKey key, @Nullable Profile row) {
    return key.isIndexRow()
        ? new IndexRowCheck(scope, key)
        : new ProfileRowCheck(scope, key, windows.get(key.view()), row);
  }

  private void fetch(int view, List<AuditKey> keys, Map<AuditKey, Profile> rows) {
    profiles
        .get(view)
        .get(keys.stream().map(key -> key.columns(scope.definitions())).toList())
        .stream()
        .flatMap(Optional::stream)
        .forEach(row -> rows.put(AuditKey.of(view, row.key()), row));
  }
}
