package dev.footfall.batch.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.AnonymousUser;
import dev.footfall.feature.View;
import dev.footfall.history.TableHistory;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.event.IndexKey;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.writer.IndexTable;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The users that a {@link LocalAudit} checks.
 *
 * @param indexRows the index rows that were read while choosing the users, which are checked too
 */
public record Sample(Set<String> users, Set<IndexKey> indexRows) {
  private static final int SALTS = 1 << 16;

  /** A catalogue may have millions of versions and no owners. */
  private static final int MAX_VERSIONS = 100_000;

  /**
   * Chooses up to {@code count} users, starting at a random salt. Users are taken from the event
   * table, the keyed tables, the views and the index in turn, because damage may have left a user
   * in only one of the tables.
   */
  public static Sample choose(AuditScope scope, Store store, int count) {
    byte[] start = randomSalt();
    Set<IndexKey> seen = new HashSet<>();
    List<Stream<String>> tables = new ArrayList<>();
    try {
      tables.add(
          scanWrapping(start, store.events()::scan)
              .map(row -> row.event().user())
              .filter(user -> !AnonymousUser.is(user)));
      if (scope.histories().stream().anyMatch(Sample::hasOwners)) {
        tables.add(
            scanWrapping(start, store.versions()::scan)
                .limit(MAX_VERSIONS)
                .flatMap(
                    row ->
                        Stream.ofNullable(Objects.requireNonNull(row.event().version()).owner())));
      }
      for (View view : scope.definitions().views()) {
        if (scope.isByUser(view)) {
          tables.add(
              scanWrapping(start, store.tolerantProfiles(view.schema())::scan)
                  .map(row -> row.key().get(0)));
        }
      }
      tables.add(
          scanWrapping(indexStart(scope, store, start), new IndexTable(store)::scan)
              .peek(seen::add)
              .map(IndexKey::user));
      return new Sample(inTurn(tables, count), seen);
    } finally {
      tables.forEach(Stream::close);
    }
  }

  /** Reads a whole table, starting anywhere. The stream must be closed. */
  static <T> Stream<T> fromRandomSalt(Function<KeyRange, Stream<T>> table) {
    return scanWrapping(randomSalt(), table);
  }

  private static byte[] randomSalt() {
    short salt = (short) ThreadLocalRandom.current().nextInt(SALTS);
    return HexFormat.of().toHexDigits(salt).getBytes(UTF_8);
  }

  private static boolean hasOwners(TableHistory source) {
    return source.table().keyed()
        && source.table().indexOf(EventTable.USER_ID) >= 0
        && !source.history().streams().isEmpty();
  }

  private static Set<String> inTurn(List<Stream<String>> tables, int count) {
    Set<String> users = new LinkedHashSet<>();
    Queue<Iterator<String>> turns = new ArrayDeque<>();
    tables.forEach(table -> turns.add(table.iterator()));
    while (users.size() < count && !turns.isEmpty()) {
      Iterator<String> table = turns.remove();
      while (table.hasNext()) {
        if (users.add(table.next())) {
          turns.add(table);
          break;
        }
      }
    }
    return users;
  }

  /**
   * Returns where to start in the index: at the index row of an event near the salt. Starting at
   * the salt itself would always sample the oldest date of the first event type.
   */
  private static byte[] indexStart(AuditScope scope, Store store, byte[] salt) {
    try (Stream<StoredEvent> events =
        store.events().scan(new KeyRange(salt, KeyRange.ALL.stop()))) {
      ZoneId zone = scope.definitions().zone();
      return events.findFirst().map(row -> IndexKey.of(row.event(), zone).row()).orElse(salt);
    }
  }

  private static <T> Stream<T> scanWrapping(byte[] start, Function<KeyRange, Stream<T>> table) {
    return Stream.concat(
        table.apply(new KeyRange(start, KeyRange.ALL.stop())),
        table.apply(new KeyRange(KeyRange.ALL.start(), start)));
  }
}
