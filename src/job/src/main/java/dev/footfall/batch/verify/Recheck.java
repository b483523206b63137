package dev.footfall.batch.verify;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Checks again the rows in which an audit found differences. A running job writes a row shortly
 * after it stores the event, so a difference is a fault only if it lasts.
 *
 * @param audit repeats the original audit, and is used only if checking the rows in this process
 *     would be too slow
 */
public record Recheck(AuditScope scope, LocalAudit local, Supplier<Set<Finding>> audit) {

  /**
   * The result of checking some findings again.
   *
   * @param lasting the findings that are still the same
   * @param changedRows how many of the rows the job has rewritten since, so that their findings
   *     prove nothing
   */
  public record Outcome(Set<Finding> lasting, int changedRows) {}

  /**
   * Returns the findings that are still the same after {@code wait} has run. The wait is skipped if
   * all their rows have already changed.
   */
  public Outcome afterWaiting(Set<Finding> findings, Runnable wait) {
    Set<Finding> left = local.onUnchangedRows(findings);
    if (!left.isEmpty()) {
      wait.run();
      left = local.onUnchangedRows(left);
    }
    int changedRows = keys(findings).size() - keys(left).size();
    left.retainAll(sameRows(left));
    return new Outcome(left, changedRows);
  }

  /**
   * Returns the current differences in the findings' rows. If the list of findings was truncated,
   * the whole audit is repeated instead.
   */
  public Set<Finding> again(Set<Finding> findings) {
    return findings.size() >= FullAudit.MAX_FINDINGS ? audit.get() : sameRows(findings);
  }

  private Set<Finding> sameRows(Set<Finding> findings) {
    if (findings.isEmpty()) {
      return findings;
    }
    Set<AuditKey> keys = keys(findings);
    Set<Finding> now = local.run(keys).orElseGet(audit);
    now.removeIf(finding -> !keys.contains(AuditKey.of(finding, scope.definitions())));
    return now;
  }

  private Set<AuditKey> keys(Set<Finding> findings) {
    return findings.stream()
        .map(finding -> AuditKey.of(finding, scope.definitions()))
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }
}
