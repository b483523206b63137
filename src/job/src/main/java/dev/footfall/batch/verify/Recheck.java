package dev.footfall.batch.verify;

import dev.footfall.feature.Definitions;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Looks again at the rows in which an audit found differences, and at little else. */
public final class Recheck {
  private final Definitions definitions;
  private final LocalAudit local;
  private final Supplier<Set<Finding>> audit;

  /** The audit is run again whole when there is no quicker way. */
  public Recheck(AuditScope scope, LocalAudit local, Supplier<Set<Finding>> audit) {
    this.definitions = scope.definitions();
    this.local = local;
    this.audit = audit;
  }

  /**
   * What came of some differences.
   *
   * @param changedRows how many of their rows the job wrote meanwhile, so that they show nothing
   */
  public record Outcome(Set<Finding> lasting, int changedRows) {}

  /** Keeps the differences that are the same after a wait, which is left out if none can be. */
  public Outcome outlasting(Set<Finding> findings, Runnable wait) {
    Set<Finding> left = local.onUnchangedRows(findings);
    if (!left.isEmpty()) {
      wait.run();
      left = local.onUnchangedRows(left);
    }
    int changedRows = subjects(findings).size() - subjects(left).size();
    left.retainAll(sameRows(left));
    return new Outcome(left, changedRows);
  }

  /** What differs now in the findings' rows, or anywhere if their list was cut short. */
  public Set<Finding> again(Set<Finding> findings) {
    return findings.size() >= FullAudit.MOST_FINDINGS ? audit.get() : sameRows(findings);
  }

  private Set<Finding> sameRows(Set<Finding> findings) {
    if (findings.isEmpty()) {
      return findings;
    }
    Set<AuditKey> subjects = subjects(findings);
    Set<Finding> now = local.run(subjects).orElseGet(audit);
    now.removeIf(finding -> !subjects.contains(AuditKey.of(finding, definitions)));
    return now;
  }

  private Set<AuditKey> subjects(Set<Finding> findings) {
    return findings.stream()
        .map(finding -> AuditKey.of(finding, definitions))
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }
}
