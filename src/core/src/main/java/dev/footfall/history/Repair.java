package dev.footfall.history;

import dev.footfall.store.IndexKey;
import dev.footfall.store.Store;
import dev.footfall.window.ViewKey;
import java.time.LocalDate;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Mends the index, and asks the job to write rows again from its state. */
public final class Repair {
  private Repair() {}

  /** Returns whether any rows are left to the job. */
  public static boolean begin(Store store, String pipeline, Set<Finding> findings) {
    Map<String, Set<String>> keysByView = new TreeMap<>();
    for (Finding finding : findings) {
      String view = finding.view();
      if (view != null) {
        keysByView
            .computeIfAbsent(view, unused -> new TreeSet<>())
            .add(ViewKey.of(finding.key().toArray()));
      } else if (finding.kind() == Finding.Kind.MISSING) {
        store.index().add(indexKey(finding));
      } else {
        store.index().remove(indexKey(finding));
      }
    }
    keysByView.forEach((view, keys) -> keys.forEach(store.revisions(pipeline, view)::askRepair));
    return !keysByView.isEmpty();
  }

  private static IndexKey indexKey(Finding finding) {
    return new IndexKey(
        finding.key().get(0), LocalDate.parse(finding.key().get(1)), finding.key().get(2));
  }
}
