package dev.footfall.erasure;

import dev.footfall.admin.Remnant;
import dev.footfall.admin.Remnants;
import dev.footfall.admin.UserRows;
import dev.footfall.schema.UserField;
import dev.footfall.store.Store;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.Erasures;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Works out which views under other keys still hold an erased user's id, or still count what the
 * user did.
 */
final class ViewSearch {
  private final Store store;
  private final Erasures before;
  private final Set<UserField> fields;
  private final Map<Retractor.Target, Set<String>> retracted;
  private final List<SharedEvents.Mention> mentions;
  private final SeenRows seen;
  private final Eraser.Jobs jobs;
  private final Set<String> counting = new TreeSet<>();
  private final Set<String> affected = new HashSet<>();

  /**
   * Creates a search.
   *
   * @param before the erasures from before this one
   * @param fields all the fields that name users
   * @param retracted the measures from which the jobs have taken the users' events
   */
  ViewSearch(
      Store store,
      Erasures before,
      Set<UserField> fields,
      Map<Retractor.Target, Set<String>> retracted,
      List<SharedEvents.Mention> mentions,
      SeenRows seen,
      Eraser.Jobs jobs) {
    this.store = store;
    this.before = before;
    this.fields = fields;
    this.retracted = retracted;
    this.mentions = mentions;
    this.seen = seen;
    this.jobs = jobs;
  }

  /** Returns the views that were searched and whose aggregates still include erased data. */
  Set<String> counting() {
    return counting;
  }

  /** Returns what the views still contain of the user's id. */
  List<Remnant> remnants(String user, List<UserSearch> searches) {
    List<StoredEvent> versions = new UserVersions(store, user).all();
    List<StoredEvent> stored = new ArrayList<>(new UserRows(store, user).events());
    stored.addAll(versions);
    List<Remnant> found = new ArrayList<>();
    for (UserSearch search : searches) {
      List<IdExposure.UserEvent> events = events(user, stored, search);
      long unseenUntil = unseenUntil(user, search);
      Set<UserField> unseen = new HashSet<>();
      if (unseenUntil != Long.MIN_VALUE) {
        unseen.addAll(search.inTopic(fields));
        unseen.addAll(versions.isEmpty() ? Set.of() : FieldReach.joinedBy(search.table()));
      }
      for (IdExposure view : search.views().values()) {
        Set<String> without = retractedFrom(view, user);
        view.remnant(events, without, unseen, unseenUntil).ifPresent(found::add);
        boolean whole = view.ownerColumn() >= 0 || without.containsAll(view.view().fingerprints());
        if (events.stream()
            .anyMatch(event -> view.counts(event.row()) && (!whole || view.showsJoined(event)))) {
          counting.add(view.view().name());
        }
        affected.addAll(affectedMeasures(view, events, without));
      }
    }
    return found;
  }

  /** Returns the measures that no longer agree with the stored events, as traces name them. */
  Set<String> affected() {
    return affected;
  }

  /** Another user's event stays, but without the field or the joined row that the view read. */
  private static List<String> affectedMeasures(
      IdExposure view, List<IdExposure.UserEvent> events, Set<String> retracted) {
    List<IdExposure.UserEvent> counted =
        events.stream().filter(event -> view.counts(event.row())).toList();
    boolean changed = counted.stream().anyMatch(event -> !event.own());
    boolean removed = !counted.isEmpty() && view.ownerColumn() < 0;
    return view.view().fingerprints().stream()
        .filter(measure -> changed || (removed && !retracted.contains(measure)))
        .map(measure -> ErasureTraces.name(view.view(), measure))
        .toList();
  }

  private List<IdExposure.UserEvent> events(
      String user, List<StoredEvent> stored, UserSearch search) {
    List<IdExposure.UserEvent> events = new ArrayList<>();
    for (StoredEvent each : stored) {
      Set<UserField> named = new HashSet<>(search.ownFields());
      seen.apply(each.event()).ifPresent(joined -> named.addAll(joined.fields()));
      search
          .rowsOf(user, List.of(each))
          .forEach(row -> events.add(new IdExposure.UserEvent(row, named, true)));
    }
    for (SharedEvents.Mention mention : mentions) {
      search
          .rows(List.of(mention.event()))
          .forEach(row -> events.add(new IdExposure.UserEvent(row, mention.fields(), false)));
    }
    return events;
  }

  /**
   * Events that have expired, or were deleted by an earlier erasure that did not search the views,
   * cannot be inspected, and so may have affected any row. A keyed table's rows never expire.
   */
  private long unseenUntil(String user, UserSearch search) {
    long expired = search.table().keyed() ? Long.MIN_VALUE : search.expiredUntil();
    if (new Remnants(store).wasSearched(user)) {
      // A search covers only the events from before its own erasure.
      return expired <= before.instant(user) ? Long.MIN_VALUE : expired;
    }
    return Math.max(
        before.underWay().contains(user) ? Long.MIN_VALUE : before.instant(user), expired);
  }

  /** A running job takes a keyed table's rows out of every measure by itself. */
  private Set<String> retractedFrom(IdExposure view, String user) {
    String pipeline = view.definitions().pipeline();
    if (view.table().keyed()) {
      return jobs.running(pipeline).isPresent() ? Set.copyOf(view.view().fingerprints()) : Set.of();
    }
    return retracted.getOrDefault(
        new Retractor.Target(user, pipeline, view.view().name()), Set.of());
  }
}
