package dev.footfall.history;

import dev.footfall.event.Event;
import dev.footfall.event.Position;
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
import dev.footfall.window.ViewKey;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Reads the tables, and says what it finds of each subject. For one thread.
 *
 * <p>A subject is a view's row or an index row, named by the view's place (or {@link #INDEX}), a
 * colon and the key. Evidence is {@link #ROW}, which says that the row exists, or an event that
 * bears on it.
 */
final class Witness {
  static final int INDEX = -1;
  static final byte[] ROW = {};

  private static final byte[] EVENT = {1};

  private final AuditScope scope;
  private final Store store;
  private final EventReader events;
  private final StoredEvents stored;
  private final Admission admission;
  private final List<View> views;
  private final List<ProfileReader> profiles;
  private final Set<Position> ofInstant = new HashSet<>();
  private long instant;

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
  void ofRange(KeyRange range, BiConsumer<String, byte[]> out) {
    try (Stream<StoredEvent> all = events.scan(range)) {
      all.forEach(event -> ofEvent(event, view -> true, out));
    }
    for (int view = 0; view < views.size(); view++) {
      ofRows(view, profiles.get(view).scan(range), out);
    }
    try (Stream<IndexKey> index = store.index().scan(range)) {
      index.forEach(key -> out.accept(subject(key), ROW));
    }
  }

  /** The user's events and rows, and the index rows that those events call for. */
  void ofUser(String user, BiConsumer<String, byte[]> out) {
    Set<IndexKey> wanted = new HashSet<>();
    try (Stream<StoredEvent> all = events.latest(user, Integer.MAX_VALUE)) {
      all.forEach(
          event -> {
            wanted.add(indexKey(event.event()));
            ofEvent(event, scope::isByUser, out);
          });
    }
    for (int view = 0; view < views.size(); view++) {
      if (scope.isByUser(views.get(view))) {
        ofRows(view, profiles.get(view).startingWith(List.of(user)), out);
      }
    }
    store.index().present(List.copyOf(wanted)).forEach(key -> out.accept(subject(key), ROW));
  }

  private void ofRows(int view, Stream<Profile> rows, BiConsumer<String, byte[]> out) {
    try (rows) {
      rows.forEach(row -> out.accept(view + ":" + ViewKey.of(row.key().toArray()), ROW));
    }
  }

  private void ofEvent(StoredEvent row, Predicate<View> wanted, BiConsumer<String, byte[]> out) {
    out.accept(subject(indexKey(row.event())), EVENT);
    if (stored.translate(row).filter(this::isFirstCopy).map(admission::admit).orElse(null)
        instanceof Admission.Passed passed) {
      for (int view = 0; view < views.size(); view++) {
        Contribution contribution = passed.contributions()[view];
        if (contribution != null && wanted.test(views.get(view))) {
          ByteWriter bytes = new ByteWriter();
          contribution.write(bytes);
          out.accept(view + ":" + contribution.key(), bytes.toArray());
        }
      }
    }
  }

  /** A record that was stored both with and without an event_id has two rows, side by side. */
  private boolean isFirstCopy(Event event) {
    if (event.time() != instant) {
      instant = event.time();
      ofInstant.clear();
    }
    return ofInstant.add(event.position());
  }

  private IndexKey indexKey(Event event) {
    return IndexKey.of(event, scope.definitions().events().zone());
  }

  private static String subject(IndexKey key) {
    return INDEX + ":" + ViewKey.of(key.type(), key.date().toString(), key.user());
  }
}
