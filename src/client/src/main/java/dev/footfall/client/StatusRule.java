package dev.footfall.client;

import dev.footfall.store.meta.Readiness;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.store.profile.ViewSnapshot;

/**
 * Decides the {@link Status} of a stored view's values. It is public only so that request views can
 * report the same statuses, and is not part of the client's API.
 *
 * @param staleBefore a value is stale if its pipeline has not read up to this wall-clock time
 */
public record StatusRule(ViewSnapshot view, long staleBefore) {
  /** Returns the first status that applies to the feature at this index of the row. */
  public Status of(String qualifier, Found row, int index) {
    boolean isNull = row.profile().values()[index] == null;
    if (row.unreadable().containsKey(qualifier)) {
      return Status.UNREADABLE;
    } else if (isNull && isFilling(qualifier)) {
      return Status.FILLING;
    } else if (row.notComputed().contains(qualifier)) {
      return Status.NOT_COMPUTED;
    }
    return ofComputed(qualifier, row, index);
  }

  /** Like {@link #of}, for a value that is known to be readable, filled and computed. */
  public Status ofComputed(String qualifier, Found row, int index) {
    if (view.currentAt(qualifier) < staleBefore) {
      return Status.STALE;
    } else if (!view.isComplete(qualifier, row, index)) {
      return Status.INCOMPLETE;
    } else if (!row.known().get(index)) {
      return Status.UNKNOWN;
    }
    return row.profile().values()[index] == null ? Status.NULL : Status.PRESENT;
  }

  private boolean isFilling(String qualifier) {
    Readiness readiness = view.readiness().get(qualifier);
    return readiness != null && readiness.filling();
  }
}
