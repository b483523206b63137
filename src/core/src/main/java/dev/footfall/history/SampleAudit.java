package dev.footfall.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.store.KeyRange;
import dev.footfall.store.Store;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Audits some users, in this process. */
public final class SampleAudit {
  private static final int SALTS = 1 << 16;

  private final AuditScope scope;
  private final Store store;

  public SampleAudit(AuditScope scope, Store store) {
    this.scope = scope;
    this.store = store;
  }

  /** Up to so many users: all if there are no more, and otherwise a run from a random salt on. */
  public Set<String> choose(int count) {
    byte[] start =
        HexFormat.of()
            .toHexDigits((short) ThreadLocalRandom.current().nextInt(SALTS))
            .getBytes(UTF_8);
    Set<String> users = new LinkedHashSet<>();
    for (KeyRange range :
        List.of(new KeyRange(start, new byte[0]), new KeyRange(new byte[0], start))) {
      List<Supplier<Stream<String>>> sources = new ArrayList<>();
      sources.add(() -> store.events().scan(range).map(event -> event.event().user()));
      scope.definitions().views().stream()
          .filter(scope::isByUser)
          .forEach(
              view ->
                  sources.add(
                      () ->
                          store
                              .tolerantProfiles(view.schema())
                              .scan(range)
                              .map(row -> row.key().get(0))));
      for (Supplier<Stream<String>> source : sources) {
        try (Stream<String> found = source.get()) {
          found.takeWhile(user -> users.size() < count).forEach(users::add);
        }
      }
    }
    return users;
  }

  public Set<Finding> run(Set<String> users) {
    ClassLoader userCode = Thread.currentThread().getContextClassLoader();
    Witness witness = new Witness(scope, store, userCode);
    Judge judge = new Judge(scope, store, userCode);
    Set<Finding> findings = new LinkedHashSet<>();
    for (String user : users) {
      Map<String, List<byte[]>> evidence = new TreeMap<>();
      witness.ofUser(
          user,
          (subject, item) ->
              evidence.computeIfAbsent(subject, unused -> new ArrayList<>()).add(item));
      evidence.forEach(
          (subject, items) -> {
            judge.open(subject);
            items.forEach(judge::hear);
            findings.addAll(judge.close());
          });
    }
    return findings;
  }
}
