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

/** Audits part of the tables, in this process. For one thread. */
public final class LocalAudit {
  private static final int USERS_AT_ONCE = 100;

  /** Beyond these, a batch job is quicker than this process. */
  private static final int MOST_SUBJECTS = 10_000;

  private static final int MOST_SCANNED_EVENTS = 200_000;

  private final AuditScope scope;
  private final Store store;
  private final ClassLoader userCode = Thread.currentThread().getContextClassLoader();
  private final RowCheckFactory judge;

  public LocalAudit(AuditScope scope, Store store) {
    this.scope = scope;
    this.store = store;
    judge = new RowCheckFactory(scope, store, userCode);
  }

  public Set<Finding> run(Sample sample) {
    AuditScanner witness = new AuditScanner(scope, store, userCode);
    Map<String, List<IndexKey>> indexRows =
        sample.indexRows().stream().collect(Collectors.groupingBy(IndexKey::user));
    List<String> users = List.copyOf(sample.users());
    Set<Finding> findings = new LinkedHashSet<>();
    for (int from = 0; from < users.size(); from += USERS_AT_ONCE) {
      List<String> some = users.subList(from, Math.min(users.size(), from + USERS_AT_ONCE));
      List<IndexKey> named =
          some.stream().flatMap(user -> indexRows.getOrDefault(user, List.of()).stream()).toList();
      Map<AuditKey, List<byte[]>> evidence = new LinkedHashMap<>();
      witness.ofUsers(
          some,
          named,
          (subject, item) ->
              evidence.computeIfAbsent(subject, unused -> new ArrayList<>()).add(item));
      findings.addAll(judge(evidence));
    }
    return findings;
  }

  /** What differs in these rows and some near them, unless that takes too much reading. */
  Optional<Set<Finding>> run(Set<AuditKey> subjects) {
    if (subjects.size() > MOST_SUBJECTS) {
      return Optional.empty();
    }
    Sample sample = new Sample(new LinkedHashSet<>(), new HashSet<>());
    Map<AuditKey, List<byte[]>> others = new LinkedHashMap<>();
    for (AuditKey subject : subjects) {
      if (subject.isIndexRow()) {
        sample.users().add(subject.indexKey().user());
        sample.indexRows().add(subject.indexKey());
      } else if (scope.isByUser(scope.definitions().views().get(subject.view()))) {
        sample.users().add(subject.columns(scope.definitions()).get(0));
      } else {
        others.put(subject, new ArrayList<>());
      }
    }
    if (!others.isEmpty() && !gather(others)) {
      return Optional.empty();
    }
    Set<Finding> findings = judge(others);
    findings.addAll(run(sample));
    return Optional.of(findings);
  }

  /** The findings whose row still has the instant that it had. */
  Set<Finding> onUnchangedRows(Set<Finding> findings) {
    Function<Finding, AuditKey> subject = finding -> AuditKey.of(finding, scope.definitions());
    Map<AuditKey, Profile> rows = judge.rows(findings.stream().map(subject).distinct().toList());
    return findings.stream()
        .filter(finding -> finding.asOf() == Finding.instantOf(rows.get(subject.apply(finding))))
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /** Any user's event may bear on these rows. Returns whether all events were read. */
  private boolean gather(Map<AuditKey, List<byte[]>> evidence) {
    return new AuditScanner(scope, store, userCode)
        .ofAllEvents(
            MOST_SCANNED_EVENTS,
            (subject, item) -> {
              List<byte[]> items = evidence.get(subject);
              if (items != null) {
                items.add(item);
              }
            });
  }

  private Set<Finding> judge(Map<AuditKey, List<byte[]>> evidence) {
    Map<AuditKey, Profile> rows = judge.rows(evidence.keySet());
    Set<Finding> findings = new LinkedHashSet<>();
    evidence.forEach(
        (subject, items) -> {
          RowCheck hearing = judge.open(subject, rows.get(subject));
          items.forEach(hearing::hear);
          findings.addAll(hearing.close());
        });
    return findings;
  }
}
