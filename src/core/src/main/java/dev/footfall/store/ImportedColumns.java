package dev.footfall.store;

import dev.footfall.FootfallException;
import dev.footfall.feature.Column;
import dev.footfall.feature.EventTable;
import dev.footfall.feature.Outline;
import dev.footfall.feature.ViewSchema;
import dev.footfall.value.ValueType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Which of a view's columns are imported, and with what types. */
public final class ImportedColumns {
  private final Store store;
  private final String view;

  public ImportedColumns(Store store, String view) {
    this.store = store;
    this.view = view;
  }

  /** The view's key; for a view that nothing has written yet, the user. */
  public List<Column> key() {
    return claims().stream()
        .findFirst()
        .map(claim -> claim.view().keys())
        .orElse(List.of(new Column(EventTable.USER_ID, ValueType.STRING)));
  }

  /** The place of the user in the key, or -1. */
  public int userColumn() {
    return claims().stream().findFirst().map(Claim::userColumn).orElse(0);
  }

  public List<Column> current() {
    return claims().stream()
        .filter(Claim::isImport)
        .flatMap(claim -> claim.view().features().stream())
        .toList();
  }

  /** Adds these, or gives them new types, and gives up those. Throws if a pipeline owns one. */
  public void change(List<Column> added, List<String> dropped) {
    new Installer(store)
        .create(
            List.of(
                TableLayout.meta(store.names().meta()),
                TableLayout.view(store.names().view(view), store.settings())));
    Installer installer = new Installer(store);
    installer.recordLayout();
    List<Column> key = key();
    int userColumn = userColumn();
    installer.change(
        claims -> {
          Claim before =
              claims
                  .of(Claim.IMPORT, view)
                  .orElse(Claim.blank(Claim.IMPORT, new ViewSchema(view, key, List.of())))
                  .placed(true, userColumn);
          Map<String, Column> columns = new LinkedHashMap<>();
          Stream.concat(before.view().features().stream(), added.stream())
              .forEach(column -> columns.put(column.name(), column));
          dropped.forEach(columns::remove);
          refuseOwned(claims, columns.keySet());
          Outline.ViewOutline outline =
              new Outline.ViewOutline(
                  view,
                  before.key(),
                  columns.values().stream()
                      .map(
                          column ->
                              new Outline.FeatureOutline(
                                  column.name(), column.type().toString(), List.of()))
                      .toList());
          if (columns.isEmpty()) {
            return new Claims(
                claims.claims().stream().filter(claim -> !claim.isOf(Claim.IMPORT, view)).toList());
          }
          long ceiling =
              claims.on(view).stream()
                  .mapToLong(Claim::retiredUpTo)
                  .reduce(System.currentTimeMillis(), Math::max);
          return claims.with(
              before.revised(
                  new ViewSchema(view, key, List.copyOf(columns.values())),
                  outline,
                  () -> ceiling,
                  false));
        });
  }

  private void refuseOwned(Claims claims, Set<String> qualifiers) {
    for (Claim claim : claims.on(view)) {
      List<String> owned = qualifiers.stream().filter(claim::owns).toList();
      if (!claim.isImport() && !owned.isEmpty()) {
        throw new FootfallException(
            "In %s, the pipeline '%s' owns %s. Import under other names."
                .formatted(view, claim.pipeline(), String.join(", ", owned)));
      }
    }
  }

  private List<Claim> claims() {
    return store.catalog().installed() ? store.catalog().claims().on(view) : List.of();
  }
}
