package dev.footfall.store.profile;

import dev.footfall.store.meta.Readiness;
import dev.footfall.store.profile.ProfileLookup.Found;
import java.util.Locale;

/**
 * Decides the status of a stored view's values, for the client and for request views.
 *
 * @param staleBefore a value is stale if its pipeline has not read up to this wall-clock time
 */
public record StatusRule(ViewSnapshot view, long staleBefore) {
  /** Each has the name of a constant of the client's {@code Status}, which says what it means. */
  public enum Outcome {
    UNREADABLE,
    FILLING,
    NOT_COMPUTED,
    STALE,
    INCOMPLETE,
    UNKNOWN,
    NULL,
    PRESENT;

    private final String code = name().toLowerCase(Locale.ROOT);

    /** Returns the form used in JSON output. */
    public String code() {
      return code;
    }
  }

  /** Returns the first status that applies to the feature at this index of the row. */
  public Outcome of(String qualifier, Found row, int index) {
    boolean isNull = row.profile().values()[index] == null;
    if (row.unreadable().containsKey(qualifier)) {
      return Outcome.UNREADABLE;
    } else if (isNull && isFilling(qualifier)) {
      return Outcome.FILLING;
    } else if (row.notComputed().contains(qualifier)) {
      return Outcome.NOT_COMPUTED;
    }
    return ofComputed(qualifier, row, index);
  }

  /** Like {@link #of}, for a value that is known to be readable, filled and computed. */
  public Outcome ofComputed(String qualifier, Found row, int index) {
    if (view.currentAt(qualifier) < staleBefore) {
      return Outcome.STALE;
    } else if (!view.isComplete(qualifier, row, index)) {
      return Outcome.INCOMPLETE;
    } else if (!row.known().get(index)) {
      return Outcome.UNKNOWN;
    }
    return row.profile().values()[index] == null ? Outcome.NULL : Outcome.PRESENT;
  }

  private boolean isFilling(String qualifier) {
    Readiness readiness = view.readiness().get(qualifier);
    return readiness != null && readiness.filling();
  }
}
