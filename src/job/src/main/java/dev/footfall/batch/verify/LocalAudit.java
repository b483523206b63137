package dev.footfall.batch.verify;

import dev.footfall.schema.Profile;
import dev.footfall.store.Store;
import dev.footfall.store.event.IndexKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Checks a sample of users, or a given set of rows, in this process and without a Flink job. Not
 * thread-safe.
 */
public final class LocalAudit {
  private static final int USERS_PER_BATCH = 100;

  /** Above either of these limits, a batch job is faster than this process. */
  private static final int MAX_ROWS = 10_000;

  private static final int MAX_SCANNED_EVENTS = 200_000;

  private final AuditScope scope;
  private final Store store;
  private final ClassLoader userCode = Thread.currentThread().getContextClassLoader();
  private final RowCheckFactory checks;

  public LocalAudit(AuditScope scope, Store store) {
    this.scope = scope;
    this.store = store;
    checks = new RowCheckFactory(scope, store, userCode);
  }

  public Set<Finding> run(Sample sample) {
    AuditScanner scanner = new AuditScanner(scope, store, userCode);
    Map<String, List<IndexKey>> indexRows =
        sample.indexRows().stream().collect(Collectors.groupingBy(IndexKey::user));
    List<String> users = List.copyOf(sample.users());
    Set<Finding> findings = new LinkedHashSet<>();
    for (int from = 0; from < users.size(); from += USERS_PER_BATCH) {
      List<String> batch = users.subList(from, Math.min(users.size(), from + USERS_PER_BATCH));
      List<IndexKey> named =
          batch.stream().flatMap(user -> indexRows.getOrDefault(user, List.of()).stream()).toList();
      Map<AuditKey, List<byte[]>> evidence = new LinkedHashMap<>();
      scanner.scanUsers(
          batch,
          named,
          (key, item) -> evidence.computeIfAbsent(key, unused -> new ArrayList<>()).add(item));
      findings.addAll(compare(evidence));
    }
    return findings;
  }

  /**
   * Checks the given rows again. The result may include findings about other rows of the same
   * users. It is empty if the check would need too much reading for this process.
   */
  Optional<Set<Finding>> run(Set<AuditKey> keys) {
    if (keys.size() > MAX_ROWS) {
      return Optional.empty();
    }
    Sample sample = new Sample(new LinkedHashSet<>(), new HashSet<>());
    Map<AuditKey, List<byte[]>> others = new LinkedHashMap<>();
    for (AuditKey key : keys) {
      if (key.isIndexRow()) {
        sample.users().add(key.indexKey().user());
        sample.indexRows().add(key.indexKey());
      } else if (scope.isByUser(scope.definitions().views().get(key.view()))) {
        sample.users().add(key.columns(scope.definitions()).get(0));
      } else {
        others.put(key, new ArrayList<>());
      }
    }
    if (!others.isEmpty() && !gather(others)) {
      return Optional.empty();
    }
    Set<Finding> findings = compare(others);
    findings.addAll(run(sample));
    return Optional.of(findings);
  }

  /** Returns the findings whose rows still have the same as-of time. */
  Set<Finding> onUnchangedRows(Set<Finding> findings) {
    Function<Finding, AuditKey> key = finding -> AuditKey.of(finding, scope.definitions());
    Map<AuditKey, Profile> rows = checks.rows(findings.stream().map(key).distinct().toList());
    return findings.stream()
        .filter(finding -> finding.asOf() == Finding.asOfTime(rows.get(key.apply(finding))))
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /**
   * Collects the evidence about rows that any user's events can affect, by scanning all events.
   * Returns false if there are too many events.
   */
  private boolean gather(Map<AuditKey, List<byte[]>> evidence) {
    return new AuditScanner(scope, store, userCode)
        .scanAllEvents(
            MAX_SCANNED_EVENTS,
            (key, item) -> {
              List<byte[]> items = evidence.get(key);
              if (items != null) {
                items.add(item);
              }
            });
  }

  private Set<Finding> compare(Map<AuditKey, List<byte[]>> evidence) {
    Map<AuditKey, Profile> rows = checks.rows(evidence.keySet());
    Set<Finding> findings = new LinkedHashSet<>();
    evidence.forEach(
        (key, items) -> {
          RowCheck check = checks.open(key, rows.get(key));
          items.forEach(check::add);
          findings.addAll(check.finish());
        });
    return findings;
  }
}
