package dev.footfall.history;

import dev.footfall.time.Durations;
import java.util.Arrays;
import java.util.List;

/** Whether an index row is there just if an event calls for it. */
final class IndexHearing implements Hearing {
  private final AuditScope scope;
  private final Subject subject;
  private boolean listed;
  private boolean required;
  private boolean allowed;

  IndexHearing(AuditScope scope, Subject subject) {
    this.scope = scope;
    this.subject = subject;
  }

  @Override
  public void hear(byte[] evidence) {
    listed |= Arrays.equals(evidence, Witness.ROW);
    required |= Arrays.equals(evidence, Witness.REQUIRES);
    allowed |= Arrays.equals(evidence, Witness.ALLOWS);
  }

  @Override
  public List<Finding> close() {
    if ((listed ? required || allowed : !required) || isLapsing()) {
      return List.of();
    }
    return List.of(
        new Finding(
            null,
            subject.columns(scope.definitions()),
            "",
            listed ? Finding.Kind.EXTRA : Finding.Kind.MISSING,
            String.valueOf(listed),
            String.valueOf(!listed),
            Finding.NO_ROW));
  }

  /** An index row and its day's events lapse up to a day apart. */
  private boolean isLapsing() {
    return (subject.indexKey().date().toEpochDay() - 2) * Durations.DAY < scope.lapsedBefore();
  }
}
