package dev.footfall.batch.verify;

import dev.footfall.eval.EventEvaluator;
import dev.footfall.eval.ViewInput;
import dev.footfall.event.AnonymousUser;
import dev.footfall.event.EventRow;
import dev.footfall.event.Version;
import dev.footfall.feature.View;
import dev.footfall.history.EventHistory;
import dev.footfall.history.PastEvent;
import dev.footfall.schema.Profile;
import dev.footfall.store.Store;
import dev.footfall.store.event.IndexKey;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.writer.IndexTable;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Reads the events, the views' rows and the index, and emits evidence for the {@link RowCheck} of
 * each row. Not thread-safe. Each event must be read only once, or its evidence would count twice.
 *
 * <p>Evidence about a view's row is either a serialized {@link Contribution}, or {@link #ROW}.
 * Evidence about an index row is one of the three constants.
 */
final class AuditScanner {
  /**
   * For an index row, says that the row exists. For a view's row, only asks for the row to be
   * checked.
   */
  static final byte[] ROW = {};

  /** Says that one of this pipeline's events requires the index row. */
  static final byte[] REQUIRES = {1};

  /**
   * Says that the index row may exist, because another pipeline may have written it for an event.
   */
  static final byte[] ALLOWS = {2};

  private final AuditScope scope;
  private final Store store;
  private final EventHistory events;
  private final Function<String, EventEvaluator> evaluators;
  private final List<View> views;
  private final List<ProfileLookup> profiles;

  AuditScanner(AuditScope scope, Store store, ClassLoader userCode) {
    this.scope = scope;
    this.store = store;
    events = new EventHistory(store, scope.histories(), userCode);
    evaluators = EventEvaluator.byTable(scope.definitions(), scope.settings(), userCode);
    views = scope.definitions().views();
    profiles = views.stream().map(view -> store.tolerantProfiles(view.schema())).toList();
  }

  /** Emits the evidence from this key range of every table. */
  void scanRange(KeyRange range, BiConsumer<AuditKey, byte[]> out) {
    try (Stream<PastEvent> all = events.scan(range, row -> allowIndexRows(row, out))) {
      all.forEach(event -> emitEvent(event, view -> true, out));
    }
    for (int view = 0; view < views.size(); view++) {
      emitRows(view, profiles.get(view).scan(range), out);
    }
    try (Stream<IndexKey> index = new IndexTable(store).scan(range)) {
      index.forEach(key -> out.accept(AuditKey.of(key), ROW));
    }
  }

  /**
   * Emits the evidence from all events. Returns false if it stopped early because there are more
   * than {@code limit}.
   */
  boolean scanAllEvents(int limit, BiConsumer<AuditKey, byte[]> out) {
    try (Stream<PastEvent> all = events.scan(KeyRange.ALL)) {
      Iterator<PastEvent> rest = all.iterator();
      for (int read = 0; read < limit && rest.hasNext(); read++) {
        emitEvent(rest.next(), view -> true, out);
      }
      return !rest.hasNext();
    }
  }

  /**
   * Emits the evidence from the users' events and their rows in the views. It also looks up the
   * index rows of those events, and those in {@code otherIndexRows}.
   */
  void scanUsers(
      List<String> users, List<IndexKey> otherIndexRows, BiConsumer<AuditKey, byte[]> out) {
    Set<IndexKey> wanted = new HashSet<>(otherIndexRows);
    for (String user : users) {
      try (Stream<PastEvent> all = events.ofUser(user, row -> allowIndexRows(row, out))) {
        all.forEach(
            event -> {
              Version version = event.stored().event().version();
              if (version == null) {
                wanted.add(indexRow(event));
              }
              // A key's versions with other owners are in those users' rows.
              if (version == null || user.equals(version.owner())) {
                emitEvent(event, scope::isByUser, out);
              }
            });
      }
      emitRows(user, out);
    }
    new IndexTable(store)
        .present(List.copyOf(wanted))
        .forEach(key -> out.accept(AuditKey.of(key), ROW));
  }

  private void emitRows(String user, BiConsumer<AuditKey, byte[]> out) {
    for (int view = 0; view < views.size(); view++) {
      if (!scope.isByUser(views.get(view))) {
        continue;
      }
      if (views.get(view).keys().size() == 1) {
        out.accept(AuditKey.of(view, List.of(user)), ROW);
      } else {
        emitRows(view, profiles.get(view).startingWith(List.of(user)), out);
      }
    }
  }

  private void emitRows(int view, Stream<Profile> rows, BiConsumer<AuditKey, byte[]> out) {
    try (rows) {
      rows.forEach(row -> out.accept(AuditKey.of(view, row.key()), ROW));
    }
  }

  private void emitEvent(
      PastEvent event, Predicate<View> wanted, BiConsumer<AuditKey, byte[]> out) {
    boolean ofRow = event.stored().event().version() != null;
    if (!ofRow && !AnonymousUser.is(event.stored().event().user())) {
      out.accept(AuditKey.of(indexRow(event)), REQUIRES);
    }
    EventRow row = event.row();
    if (row != null) {
      for (ViewInput each : evaluators.apply(event.table()).project(row).inputs()) {
        if (wanted.test(views.get(each.view()))) {
          out.accept(
              new AuditKey(each.view(), each.input().key()),
              new Contribution(each.input(), ofRow, event.time(), event.until()).bytes());
        }
      }
    }
  }

  /**
   * Allows the event's index row in every time zone, because all pipelines share the index and each
   * uses its own zone for the date.
   */
  private void allowIndexRows(StoredEvent row, BiConsumer<AuditKey, byte[]> out) {
    scope.zones().forEach(zone -> out.accept(AuditKey.of(IndexKey.of(row.event(), zone)), ALLOWS));
  }

  /**
   * Returns the index row that was written with the event, using the time zone that applied then.
   */
  private IndexKey indexRow(PastEvent event) {
    ParsingRules rules = event.stream().parsingRules();
    return IndexKey.of(
        event.stored().event(),
        rules == null ? scope.definitions().zone() : ZoneId.of(rules.zone()));
  }
}
