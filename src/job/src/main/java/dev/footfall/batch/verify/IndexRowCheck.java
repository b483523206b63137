package dev.footfall.batch.verify;

import dev.footfall.time.Durations;
import java.util.Arrays;
import java.util.List;

/**
 * Checks that an index row exists if an event requires it, and does not exist unless an event
 * requires or allows it.
 */
final class IndexRowCheck implements RowCheck {
  private final AuditScope scope;
  private final AuditKey key;
  private boolean exists;
  private boolean required;
  private boolean allowed;

  IndexRowCheck(AuditScope scope, AuditKey key) {
    this.scope = scope;
    this.key = key;
  }

  @Override
  public void add(byte[] evidence) {
    exists |= Arrays.equals(evidence, AuditScanner.ROW);
    required |= Arrays.equals(evidence, AuditScanner.REQUIRES);
    allowed |= Arrays.equals(evidence, AuditScanner.ALLOWS);
  }

  @Override
  public List<Finding> finish() {
    if ((exists ? required || allowed : !required) || mayHaveExpired()) {
      return List.of();
    }
    return List.of(
        new Finding(
            null,
            key.columns(scope.definitions()),
            "",
            exists ? Finding.Kind.EXTRA : Finding.Kind.MISSING,
            String.valueOf(exists),
            String.valueOf(!exists),
            Finding.NO_ROW));
  }

  /**
   * Returns whether the row is too close to the TTL to be checked. An index row and the events of
   * its day can expire up to a day apart.
   */
  private boolean mayHaveExpired() {
    return (key.indexKey().date().toEpochDay() - 2) * Durations.DAY < scope.expiredBefore();
  }
}
