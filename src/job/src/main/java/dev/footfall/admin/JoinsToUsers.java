package dev.footfall.admin;

import dev.footfall.schema.EventTable;
import dev.footfall.schema.Join;
import dev.footfall.schema.UserKeys;
import dev.footfall.store.Store;
import java.util.Set;

/**
 * Records the joins through which a stored event may have seen another user's row. Their results
 * outlive the definitions, so an erasure could not otherwise know whether to search the events.
 */
public record JoinsToUsers(Store store) {
  private static final String ROW = "joins-to-users";

  /** Records the table's joins, before a job stores their results. */
  public void record(EventTable table) {
    for (Join join : table.joins()) {
      if (UserKeys.reachesOtherUsers(join, table)) {
        store.meta().write(ROW, join.id(), join.table().name());
      }
    }
  }

  public Set<String> ids() {
    return store.meta().readRow(ROW, String.class).keySet();
  }
}
