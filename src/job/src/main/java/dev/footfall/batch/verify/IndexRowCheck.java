package dev.footfall.batch.verify;

import dev.footfall.time.Durations;
import java.util.Arrays;
import java.util.List;

/** Whether an index row is there just if an event calls for it. */
final class IndexRowCheck implements RowCheck {
  private final AuditScope scope;
  private final AuditKey subject;
  private boolean listed;
  private boolean required;
  private boolean allowed;

  IndexRowCheck(AuditScope scope, AuditKey subject) {
    this.scope = scope;
    this.subject = subject;
  }

  @Override
  public void hear(byte[] evidence) {
    listed |= Arrays.equals(evidence, AuditScanner.ROW);
    required |= Arrays.equals(evidence, AuditScanner.REQUIRES);
    allowed |= Arrays.equals(evidence, AuditScanner.ALLOWS);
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
