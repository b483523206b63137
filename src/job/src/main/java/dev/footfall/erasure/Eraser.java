package dev.footfall.erasure;

import dev.footfall.FootfallException;
import dev.footfall.admin.Archive;
import dev.footfall.admin.Remnant;
import dev.footfall.admin.Remnants;
import dev.footfall.admin.UserRows;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.UserField;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.Aliases;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.store.meta.StoredStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Erases users from a namespace. What is left to do is recorded before the events that show it are
 * deleted, so it can be interrupted anywhere and run again.
 */
public final class Eraser {
  /** Waits until HBase has all that the jobs had in hand at an instant. */
  public interface Jobs {
    void awaitWrites(long instant) throws InterruptedException;
  }

  /** What was deleted under one id. */
  public record Erased(String user, long instant, UserRows.Deleted rows) {}

  /**
   * What was done, and what was not.
   *
   * @param redacted how many events of other users, and archived rows of other keys, lost an id
   * @param counting the views that still count the users' events, and have no id
   * @param untraceable the views whose archives may have keys or values that were made from an id
   *     in events which are no longer stored
   * @param remnants the views that must be rebuilt
   * @param unsearched by pipeline, why its definitions could not be read
   */
  public record Outcome(
      List<Erased> users,
      long redacted,
      Set<String> counting,
      Set<String> untraceable,
      List<Remnant> remnants,
      Map<String, String> unsearched) {}

  private final Store store;
  private final Remnants remnants;
  private final List<UserSearch> pipelines = new ArrayList<>();
  private final Map<String, String> unsearched = new TreeMap<>();
  private final Set<UserField> fields = new HashSet<>();
  private final Set<String> users = new LinkedHashSet<>();
  private final Set<String> counting = new TreeSet<>();

  /** Reads the ids, and changes nothing. Throws if one is of a type that no pipeline has. */
  public Eraser(Store store, List<String> typed) {
    this.store = store;
    remnants = new Remnants(store);
    List<EventTable> tables = new ArrayList<>();
    for (StoredPipeline pipeline : store.catalog().pipelines()) {
      try {
        UserSearch search = new UserSearch(store, pipeline);
        pipelines.add(search);
        tables.add(search.table());
      } catch (FootfallException failure) {
        unsearched.put(pipeline.name(), String.valueOf(failure.getMessage()));
        DefinitionCompiler.eventTable(pipeline.outline())
            .ifPresent(
                table -> {
                  tables.add(table);
                  fields.addAll(UserField.of(table));
                });
      }
    }

    pipelines.forEach(pipeline -> fields.addAll(pipeline.userFields()));
    TypedIds ids = new TypedIds(store, tables);
    typed.forEach(id -> users.addAll(ids.forms(id)));
  }

  /** The ids as they are stored. */
  public Set<String> users() {
    return Collections.unmodifiableSet(users);
  }

  /** Erases all that the users have done until now. */
  public Outcome run(Jobs jobs) throws InterruptedException {
    Erasures before = store.erasures().read(Erasures.NONE);
    fields.addAll(before.fields());
    Map<String, Aliases> aliases = new HashMap<>();
    Map<String, Long> instants = new HashMap<>();
    // What the jobs write meanwhile may show further aliases, which they must hear of in turn.
    while (findAliases(aliases)) {
      aliases.forEach(
          (user, known) -> instants.put(user, store.erasures().begin(user, known, fields)));
      jobs.awaitWrites(Collections.max(instants.values()));
    }
    SharedEvents shared = new SharedEvents(store);
    // Another command's users are left to it, or it would never learn which views hold them.
    List<SharedEvents.Mention> mentions =
        storesRecordsUnderOtherUsers()
            ? shared.find(store.erasures().read(before).only(aliases))
            : List.of();
    users.forEach(user -> search(user, mentions, before));
    long redacted = shared.redact();
    List<Erased> erased = new ArrayList<>();
    for (String user : users) {
      Set<Aliases.Key> keys = new HashSet<>(Objects.requireNonNull(aliases.get(user)).keys());
      pipelines.forEach(pipeline -> pipeline.plainKeys(user).forEach(keys::add));
      long instant = Objects.requireNonNull(instants.get(user));
      erased.add(new Erased(user, instant, new UserRows(store, user).delete(instant, keys)));
      store.erasures().finish(user);
    }
    List<Remnant> known = users.stream().flatMap(user -> remnants.of(user).stream()).toList();
    redacted +=
        new Archive(store)
            .removeValues(
                new ArchivedIds(users, known, store.catalog().views(), pipelines, fields));
    List<Remnant> left = closeRemnants();
    left.forEach(remnant -> counting.remove(remnant.view()));
    return new Outcome(erased, redacted, counting, untraceable(known), left, unsearched);
  }

  /**
   * Ends the erasures that were waiting for views to be rebuilt. What the users have done since is
   * kept. Returns the views that must still be rebuilt.
   */
  public List<Remnant> finish() {
    Set<String> underWay = store.erasures().read(Erasures.NONE).underWay();
    for (String user : users) {
      if (underWay.contains(user) || !remnants.wasSearched(user)) {
        throw new FootfallException(
            "No erasure of %s is waiting for a rebuild alone. Leave --finish out.".formatted(user));
      }
    }
    return closeRemnants();
  }

  /** Returns whether it has added anything. */
  private boolean findAliases(Map<String, Aliases> known) {
    boolean added = known.isEmpty();
    for (String user : users) {
      Aliases all =
          known.computeIfAbsent(user, unused -> new Aliases(new HashSet<>(), new HashSet<>()));
      List<StoredEvent> events = new UserRows(store, user).events();
      for (UserSearch pipeline : pipelines) {
        Aliases found = pipeline.aliases(user, events);
        added |= all.keys().addAll(found.keys());
        added |= all.values().addAll(found.values());
      }
    }
    return added;
  }

  /**
   * Whether some topic's users are, or have been, read in more than one way, here or in another
   * namespace.
   */
  private boolean storesRecordsUnderOtherUsers() {
    Map<String, Set<String>> readings = new HashMap<>();
    BiConsumer<String, String> add =
        (topic, user) -> readings.computeIfAbsent(topic, unused -> new HashSet<>()).add(user);
    pipelines.forEach(
        it -> add.accept(it.table().topic(), it.table().identifier(EventTable.USER_ID)));
    for (StoredStream stream : store.catalog().histories().streams()) {
      ParsingRules reading = stream.reading();
      if (reading != null) {
        add.accept(stream.topic(), reading.user());
      }
    }
    return readings.values().stream().anyMatch(ways -> ways.size() > 1)
        || pipelines.stream().anyMatch(it -> !it.ownFields().containsAll(it.inTopic(fields)));
  }

  private Set<String> untraceable(List<Remnant> known) {
    Set<String> views = new TreeSet<>();
    for (Remnant remnant : known) {
      if (remnant.everyRow()
          && new Archive(store).has(remnant.view())
          && (remnant.inKey() || showsValuesMadeFromIds(remnant))) {
        views.add(remnant.view());
      }
    }
    return views;
  }

  private boolean showsValuesMadeFromIds(Remnant remnant) {
    return pipelines.stream()
        .flatMap(pipeline -> Stream.ofNullable(pipeline.views().get(remnant.view())))
        .anyMatch(view -> !remnant.qualifiers().stream().allMatch(view::showsPlainIds));
  }

  /**
   * Records the views that hold the user's id. Events that have expired, or went in an erasure that
   * made no such search, may have reached any.
   */
  private void search(String user, List<SharedEvents.Mention> mentions, Erasures before) {
    List<StoredEvent> events = new UserRows(store, user).events();
    boolean searched = remnants.wasSearched(user);
    long deletedUntil = before.underWay().contains(user) ? Long.MIN_VALUE : before.instant(user);
    List<Remnant> found = new ArrayList<>();
    for (UserSearch pipeline : pipelines) {
      List<IdExposure.Trace> traces = new ArrayList<>();
      Set<UserField> own = pipeline.ownFields();
      pipeline.rowsOf(user, events).forEach(row -> traces.add(new IdExposure.Trace(row, own)));
      for (SharedEvents.Mention mention : mentions) {
        pipeline
            .rows(List.of(mention.event()))
            .forEach(row -> traces.add(new IdExposure.Trace(row, mention.fields())));
      }
      long unseenUntil =
          searched ? Long.MIN_VALUE : Math.max(deletedUntil, pipeline.expiredUntil());
      Set<UserField> unseen = unseenUntil == Long.MIN_VALUE ? Set.of() : pipeline.inTopic(fields);
      pipeline
          .views()
          .forEach(
              (name, view) -> {
                view.remnant(traces, unseen, unseenUntil).ifPresent(found::add);
                if (view.ownerColumn() < 0
                    && traces.stream().anyMatch(trace -> view.counts(trace.row()))) {
                  counting.add(name);
                }
              });
    }
    remnants.record(user, found, unsearched.isEmpty());
  }

  /** Returns those that persist. */
  private List<Remnant> closeRemnants() {
    List<Remnant> left = new ArrayList<>();
    for (String user : users) {
      for (Remnant remnant : remnants.of(user)) {
        if (remnants.persists(remnant)) {
          left.add(remnant);
        } else {
          remnants.close(user, remnant);
        }
      }
    }
    return left;
  }
}
