package dev.footfall.batch.verify;

import dev.footfall.schema.ViewKey;
import dev.footfall.store.Store;
import dev.footfall.writer.IndexTable;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Repairs the differences that an audit found. Index rows are fixed directly. For a view's row, a
 * request in the meta table asks the job to write the row again from its state.
 */
public final class Repair {
  private Repair() {}

  /** Starts the repair, and returns whether the job has been asked to write any rows. */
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
    keysByView.forEach(
        (view, keys) -> keys.forEach(store.revisions(pipeline, view)::requestRepair));
    return !keysByView.isEmpty();
  }
}
