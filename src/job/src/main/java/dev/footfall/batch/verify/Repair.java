package dev.footfall.batch.verify;

import dev.footfall.schema.ViewKey;
import dev.footfall.store.Store;
import dev.footfall.writer.IndexTable;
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
        new IndexTable(store).add(AuditKey.of(AuditKey.INDEX, finding.key()).indexKey());
      } else {
        new IndexTable(store).remove(AuditKey.of(AuditKey.INDEX, finding.key()).indexKey());
      }
    }
    keysByView.forEach((view, keys) -> keys.forEach(store.revisions(pipeline, view)::askRepair));
    return !keysByView.isEmpty();
  }
}
