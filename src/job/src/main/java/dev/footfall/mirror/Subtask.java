package dev.footfall.mirror;

import dev.footfall.store.meta.KeyGroupAssignment;
import java.util.function.BooleanSupplier;

/**
 * The writer of some of a view's rows in HBase.
 *
 * @param floor the cell timestamp that is below all of this writer's, and not below any earlier
 *     writer's
 * @param holdsLease tells whether it is certain that no other writer has taken over the key groups
 */
public record Subtask(
    String pipeline,
    String view,
    KeyGroupAssignment groups,
    long floor,
    BooleanSupplier holdsLease) {
  /** One subtask of each view also does the work that concerns all key groups. */
  boolean leads() {
    return groups.firstGroup() == 0;
  }
}
