package dev.footfall.history;

import dev.footfall.feature.EventTable;
import dev.footfall.feature.View;
import dev.footfall.pipeline.intake.Admission;
import dev.footfall.store.EventReader;
import dev.footfall.store.IndexKey;
import dev.footfall.store.KeyRange;
import dev.footfall.store.ProfileReader;
import dev.footfall.store.Store;
import dev.footfall.store.StoredEvent;
import dev.footfall.store.StoredEvents;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.Contribution;
import dev.footfall.window.Profile;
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
final class Witness {
  /** Of an index row: it exists. */
  static final byte[] ROW = {};

  /** Of an index row: one of this pipeline's events calls for it. */
  static final byte[] REQUIRES = {1};

  /** Of an index row: another pipeline may have written it for an event. */
  static final byte[] ALLOWS = {2};

  private final AuditScope scope;
  private final Store store;
  private final EventReader events;
  private final StoredEvents stored;
  private final Admission admission;
  private final List<View> views;
  private final List<ProfileReader> profiles;

  Witness(AuditScope scope, Store store, ClassLoader userCode) {
    this.scope = scope;
    this.store = store;
    events = store.events();
    stored = new StoredEvents(scope.definitions().events());
    admission = new Admission(scope.definitions(), scope.settings(), userCode);
    views = scope.definitions().views();
    profiles = views.stream().map(view -> store.tolerantProfiles(view.schema())).toList();
  }

  /** All that lies in this range of each table. */
  void ofRange(KeyRange range, BiConsumer<Subject, byte[]> out) {
    try (Stream<StoredEvent> all = events.scan(range)) {
      all.forEach(event -> ofEvent(event, view -> true, out));
    }
    for (int view = 0; view < views.size(); view++) {
      ofRows(view, profiles.get(view).scan(range), out);
    }
    try (Stream<IndexKey> index = store.index().scan(range)) {
      index.forEach(key -> out.accept(Subject.of(key), ROW));
    }
  }

  /** Returns false if it stopped because there are more than so many. */
  boolean ofAllEvents(int most, BiConsumer<Subject, byte[]> out) {
    try (Stream<StoredEvent> all = events.scan(KeyRange.ALL)) {
      Iterator<StoredEvent> rest = all.iterator();
      for (int read = 0; read < most && rest.hasNext(); read++) {
        ofEvent(rest.next(), view -> true, out);
      }
      return !rest.hasNext();
    }
  }

  /** The users' events and rows, the index rows of those events, and some more of theirs. */
  void ofUsers(List<String> users, List<IndexKey> more, BiConsumer<Subject, byte[]> out) {
    Set<IndexKey> wanted = new HashSet<>(more);
    ZoneId zone = scope.definitions().events().zone();
    for (String user : users) {
      try (Stream<StoredEvent> all = events.latest(user, Integer.MAX_VALUE)) {
        all.forEach(
            event -> {
              wanted.add(IndexKey.of(event.event(), zone));
              ofEvent(event, scope::isByUser, out);
            });
      }
      ofRows(user, out);
    }
    store.index().present(List.copyOf(wanted)).forEach(key -> out.accept(Subject.of(key), ROW));
  }

  private void ofRows(String user, BiConsumer<Subject, byte[]> out) {
    for (int view = 0; view < views.size(); view++) {
      if (!scope.isByUser(views.get(view))) {
        continue;
      }
      if (views.get(view).keys().size() == 1) {
        out.accept(Subject.of(view, List.of(user)), ROW);
      } else {
        ofRows(view, profiles.get(view).startingWith(List.of(user)), out);
      }
    }
  }

  private void ofRows(int view, Stream<Profile> rows, BiConsumer<Subject, byte[]> out) {
    try (rows) {
      rows.forEach(row -> out.accept(Subject.of(view, row.key()), ROW));
    }
  }

  private void ofEvent(StoredEvent row, Predicate<View> wanted, BiConsumer<Subject, byte[]> out) {
    ofIndexRows(row, out);
    if (stored.translate(row).map(admission::admit).orElse(null)
        instanceof Admission.Passed passed) {
      for (int view = 0; view < views.size(); view++) {
        Contribution contribution = passed.contributions()[view];
        if (contribution != null && wanted.test(views.get(view))) {
          ByteWriter bytes = new ByteWriter();
          contribution.write(bytes);
          out.accept(new Subject(view, contribution.key()), bytes.toArray());
        }
      }
    }
  }

  /** All pipelines share the index, and each dates an event in its own zone. */
  private void ofIndexRows(StoredEvent row, BiConsumer<Subject, byte[]> out) {
    EventTable own = scope.definitions().events();
    boolean ownEvent = row.schema().topic().equals(own.topic());
    for (ZoneId zone : scope.zones()) {
      boolean required = ownEvent && zone.equals(own.zone());
      out.accept(Subject.of(IndexKey.of(row.event(), zone)), required ? REQUIRES : ALLOWS);
    }
  }
}
