package dev.footfall.batch.verify;

import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.EventRow;
import dev.footfall.feature.View;
import dev.footfall.history.EventHistory;
import dev.footfall.history.PastEvent;
import dev.footfall.schema.Profile;
import dev.footfall.store.Store;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.IndexKey;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.AggregateInput;
import dev.footfall.writer.IndexTable;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Reads the tables, and says what it finds of each subject. For one thread, and one reading of each
 * event.
 *
 * <p>Evidence on a view's row is an event's contribution, or {@link #ROW}, which only names it.
 */
final class AuditScanner {
  /** Of an index row: it exists. */
  static final byte[] ROW = {};

  /** Of an index row: one of this pipeline's events calls for it. */
  static final byte[] REQUIRES = {1};

  /** Of an index row: another pipeline may have written it for an event. */
  static final byte[] ALLOWS = {2};

  private final AuditScope scope;
  private final Store store;
  private final EventHistory events;
  private final EventEvaluator admission;
  private final List<View> views;
  private final List<ProfileLookup> profiles;

  AuditScanner(AuditScope scope, Store store, ClassLoader userCode) {
    this.scope = scope;
    this.store = store;
    events = new EventHistory(store, scope.history(), scope.definitions().events(), userCode);
    admission = new EventEvaluator(scope.definitions(), scope.settings(), userCode);
    views = scope.definitions().views();
    profiles = views.stream().map(view -> store.tolerantProfiles(view.schema())).toList();
  }

  /** All that lies in this range of each table. */
  void ofRange(KeyRange range, BiConsumer<AuditKey, byte[]> out) {
    try (Stream<PastEvent> all = events.scan(range, row -> ofStoredRow(row, out))) {
      all.forEach(event -> ofEvent(event, view -> true, out));
    }
    for (int view = 0; view < views.size(); view++) {
      ofRows(view, profiles.get(view).scan(range), out);
    }
    try (Stream<IndexKey> index = new IndexTable(store).scan(range)) {
      index.forEach(key -> out.accept(AuditKey.of(key), ROW));
    }
  }

  /** Returns false if it stopped because there are more than so many. */
  boolean ofAllEvents(int most, BiConsumer<AuditKey, byte[]> out) {
    try (Stream<PastEvent> all = events.scan(KeyRange.ALL)) {
      Iterator<PastEvent> rest = all.iterator();
      for (int read = 0; read < most && rest.hasNext(); read++) {
        ofEvent(rest.next(), view -> true, out);
      }
      return !rest.hasNext();
    }
  }

  /** The users' events and rows, the index rows of those events, and some more of theirs. */
  void ofUsers(List<String> users, List<IndexKey> more, BiConsumer<AuditKey, byte[]> out) {
    Set<IndexKey> wanted = new HashSet<>(more);
    for (String user : users) {
      try (Stream<PastEvent> all =
          events.scan(EventKey.range(user), row -> ofStoredRow(row, out))) {
        all.forEach(
            event -> {
              wanted.add(indexRow(event));
              ofEvent(event, scope::isByUser, out);
            });
      }
      ofRows(user, out);
    }
    new IndexTable(store)
        .present(List.copyOf(wanted))
        .forEach(key -> out.accept(AuditKey.of(key), ROW));
  }

  private void ofRows(String user, BiConsumer<AuditKey, byte[]> out) {
    for (int view = 0; view < views.size(); view++) {
      if (!scope.isByUser(views.get(view))) {
        continue;
      }
      if (views.get(view).keys().size() == 1) {
        out.accept(AuditKey.of(view, List.of(user)), ROW);
      } else {
        ofRows(view, profiles.get(view).startingWith(List.of(user)), out);
      }
    }
  }

  private void ofRows(int view, Stream<Profile> rows, BiConsumer<AuditKey, byte[]> out) {
    try (rows) {
      rows.forEach(row -> out.accept(AuditKey.of(view, row.key()), ROW));
    }
  }

  private void ofEvent(PastEvent event, Predicate<View> wanted, BiConsumer<AuditKey, byte[]> out) {
    out.accept(AuditKey.of(indexRow(event)), REQUIRES);
    EventRow row = event.row();
    if (row != null && admission.project(row) instanceof EventEvaluator.Accepted passed) {
      for (int view = 0; view < views.size(); view++) {
        AggregateInput contribution = passed.contributions()[view];
        if (contribution != null && wanted.test(views.get(view))) {
          ByteWriter bytes = new ByteWriter();
          contribution.write(bytes);
          out.accept(new AuditKey(view, contribution.key()), bytes.toArray());
        }
      }
    }
  }

  /** All pipelines share the index, and each dates an event in its own zone. */
  private void ofStoredRow(StoredEvent row, BiConsumer<AuditKey, byte[]> out) {
    scope.zones().forEach(zone -> out.accept(AuditKey.of(IndexKey.of(row.event(), zone)), ALLOWS));
  }

  /** The index row that was written with the event. */
  private IndexKey indexRow(PastEvent event) {
    ParsingRules reading = event.stream().reading();
    return IndexKey.of(
        event.stored().event(),
        reading == null ? scope.definitions().events().zone() : ZoneId.of(reading.zone()));
  }
}
