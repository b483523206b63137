package dev.footfall.erasure;

import dev.footfall.FootfallException;
import dev.footfall.admin.Archive;
import dev.footfall.admin.JoinsToUsers;
import dev.footfall.admin.Remnant;
import dev.footfall.admin.Remnants;
import dev.footfall.admin.UserRows;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Join;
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
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Erases users from a namespace. It records the erasure so that the jobs drop the users' state,
 * waits for the jobs' pending writes, has them retract the users' events from views under other
 * keys, removes the ids from other users' events, and deletes the users' rows and versions. Views
 * that still hold an id are reported, and must be rebuilt.
 *
 * <p>The remaining work is recorded before the events that reveal it are deleted, so an erasure can
 * be interrupted at any point and run again.
 */
public final class Eraser {
  /**
   * The running jobs of the namespace, whose pending writes must reach HBase before rows are
   * deleted.
   */
  public interface Jobs {

    /** Blocks until HBase has every write that the jobs had pending at this wall time. */
    void awaitWrites(long instant) throws InterruptedException;

    /** Returns the pipeline's job, if all its tasks run. */
    Optional<Job> running(String pipeline);
  }

  /** One pipeline's job. */
  public interface Job {
    String id();

    /** Returns a text that changes whenever the job restarts. */
    String attempt();

    /** Returns the key group of a view's key. One task has all the keys of a group. */
    int keyGroup(String key);

    /** Blocks until another checkpoint has completed, and throws if the job fails. */
    void awaitCheckpoint();
  }

  /** The time at which one user's erasure took effect, and the numbers of rows deleted. */
  public record Erased(String user, long instant, UserRows.Deleted rows, long versions) {}

  /**
   * The result of an erasure, including the work that remains.
   *
   * @param redacted the number of other users' events, and of other keys' archived rows, from which
   *     an id was removed
   * @param retracted the views under other keys that no longer count the users' stored events
   * @param counting the views whose aggregates still include the users' events but contain no id
   * @param untraceable the views whose archives may still have keys or values computed from an id,
   *     which cannot be found because the events are no longer stored
   * @param remnants the views that must be rebuilt
   * @param unsearched the pipelines whose definitions could not be compiled, each with the reason
   */
  public record Outcome(
      List<Erased> users,
      long redacted,
      Set<String> retracted,
      Set<String> counting,
      Set<String> untraceable,
      List<Remnant> remnants,
      Map<String, String> unsearched) {}

  private final Store store;
  private final Remnants remnants;
  private final List<UserSearch> searches = new ArrayList<>();
  private final Map<String, String> unsearched = new TreeMap<>();
  private final Set<UserField> fields = new HashSet<>();
  private final Set<String> users = new LinkedHashSet<>();
  private final Map<Retractor.Target, Set<String>> retracted = new HashMap<>();

  /**
   * Parses the ids as the operator typed them, and changes nothing. Throws if an id does not fit
   * the {@code user_id} type of any pipeline.
   */
  public Eraser(Store store, List<String> typedIds) {
    this.store = store;
    remnants = new Remnants(store);
    List<EventTable> tables = new ArrayList<>();
    for (StoredPipeline pipeline : store.catalog().pipelines()) {
      try {
        for (UserSearch search : UserSearch.of(store, pipeline)) {
          searches.add(search);
          tables.add(search.table());
        }
      } catch (FootfallException failure) {
        unsearched.put(pipeline.name(), String.valueOf(failure.getMessage()));
        DefinitionCompiler.eventTables(pipeline.manifest())
            .forEach(
                table -> {
                  tables.add(table);
                  fields.addAll(UserField.of(table));
                });
      }
    }

    searches.forEach(pipeline -> fields.addAll(pipeline.userFields()));
    TypedIds ids = new TypedIds(store, tables);
    typedIds.forEach(id -> users.addAll(ids.forms(id)));
  }

  /** Returns the ids in the forms in which they are stored. */
  public Set<String> users() {
    return Collections.unmodifiableSet(users);
  }

  /** Erases everything that the users have done until now. */
  public Outcome run(Jobs jobs) throws InterruptedException {
    Erasures before = store.erasures().read();
    fields.addAll(before.fields());
    Retractions retractions = new Retractions(store, searches, users, before, jobs);
    Map<String, Aliases> aliases = new HashMap<>();
    Map<String, Long> instants = new HashMap<>();
    Map<String, Long> firstInstants = new HashMap<>();
    // Events that the jobs write while we wait may reveal more aliases. The jobs must learn of
    // those too, so repeat until no new alias appears.
    while (findAliases(aliases)) {
      aliases.forEach(
          (user, known) -> instants.put(user, store.erasures().begin(user, known, fields)));
      instants.forEach(firstInstants::putIfAbsent);
      jobs.awaitWrites(Collections.max(instants.values()));
    }
    // Of two commands that erase one user at once, only the first in the log may retract the
    // events.
    retracted.putAll(
        retractions.run(
            instants,
            user ->
                Objects.equals(
                    firstInstants.get(user), store.erasures().firstSince(before, user))));
    SeenRows seen = seenRows(instants);
    // Redact only this command's users. If we redacted those of another running erasure, it
    // could no longer tell which views contain their ids.
    SharedEvents shared =
        new SharedEvents(store, store.erasures().read(before).only(aliases), seen);
    List<SharedEvents.Mention> mentions = shared.find(storesRecordsUnderOtherUsers());
    ViewSearch views = new ViewSearch(store, before, fields, retracted, mentions, seen, jobs);
    users.forEach(
        user -> remnants.record(user, views.remnants(user, searches), unsearched.isEmpty()));
    ErasureTraces.begin(store, before, searches, views.affected());
    long redacted = shared.redact();
    List<Erased> erased =
        users.stream()
            .map(
                user ->
                    delete(
                        user,
                        Objects.requireNonNull(instants.get(user)),
                        Objects.requireNonNull(aliases.get(user))))
            .toList();
    ErasureTraces.finish(store);
    List<Remnant> known = users.stream().flatMap(user -> remnants.of(user).stream()).toList();
    redacted +=
        new Archive(store)
            .removeValues(new ArchivedIds(users, known, store.catalog().views(), searches, fields));
    List<Remnant> left = closeRemnants();
    Set<String> counting = views.counting();
    Set<String> clean =
        retracted.keySet().stream()
            .map(Retractor.Target::view)
            .filter(view -> !counting.contains(view))
            .collect(Collectors.toCollection(TreeSet::new));
    left.forEach(
        remnant -> List.of(counting, clean).forEach(names -> names.remove(remnant.view())));
    return new Outcome(erased, redacted, clean, counting, untraceable(known), left, unsearched);
  }

  private Erased delete(String user, long instant, Aliases aliases) {
    Set<Aliases.Key> keys = new HashSet<>(aliases.keys());
    searches.forEach(pipeline -> pipeline.plainKeys(user).forEach(keys::add));
    long versions = new UserVersions(store, user).remove(instant);
    UserRows.Deleted rows = new UserRows(store, user).delete(instant, keys);
    store.erasures().finish(user);
    return new Erased(user, instant, rows, versions);
  }

  /**
   * Finishes the erasures that were waiting for views to be rebuilt, and keeps the events that the
   * users have had since. Returns the views that must still be rebuilt.
   */
  public List<Remnant> finish() {
    Set<String> underWay = store.erasures().read().underWay();
    for (String user : users) {
      if (underWay.contains(user) || !remnants.wasSearched(user)) {
        throw new FootfallException(
            "No erasure of %s is waiting for a rebuild alone. Leave --finish out.".formatted(user));
      }
    }
    return closeRemnants();
  }

  /**
   * Adds the aliases that the users' stored events reveal. Returns true on the first call, and
   * whenever it finds a new alias.
   */
  private boolean findAliases(Map<String, Aliases> known) {
    boolean added = known.isEmpty();
    for (String user : users) {
      Aliases all =
          known.computeIfAbsent(user, unused -> new Aliases(new HashSet<>(), new HashSet<>()));
      List<StoredEvent> events = new ArrayList<>(new UserRows(store, user).events());
      events.addAll(new UserVersions(store, user).all());
      for (UserSearch pipeline : searches) {
        Aliases found = pipeline.aliases(user, events);
        added |= all.keys().addAll(found.keys());
        added |= all.values().addAll(found.values());
      }
    }
    return added;
  }

  /**
   * Whether a user's id can appear in events that are stored under another user. This is possible
   * if {@code user_id} is, or once was, read from one topic in more than one way, in this namespace
   * or another.
   */
  private boolean storesRecordsUnderOtherUsers() {
    Map<String, Set<String>> userSources = new HashMap<>();
    BiConsumer<String, String> add =
        (topic, user) -> userSources.computeIfAbsent(topic, unused -> new HashSet<>()).add(user);
    searches.forEach(
        it -> add.accept(it.table().topic(), it.table().identifier(EventTable.USER_ID)));
    for (StoredStream stream : store.catalog().histories().streams()) {
      ParsingRules rules = stream.parsingRules();
      if (rules != null) {
        add.accept(stream.topic(), rules.user());
      }
    }
    return userSources.values().stream().anyMatch(sources -> sources.size() > 1)
        || searches.stream().anyMatch(it -> !it.ownFields().containsAll(it.inTopic(fields)));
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
    return searches.stream()
        .flatMap(pipeline -> Stream.ofNullable(pipeline.views().get(remnant.view())))
        .anyMatch(view -> !remnant.qualifiers().stream().allMatch(view::showsPlainIds));
  }

  private SeenRows seenRows(Map<String, Long> instants) {
    SeenRows seen = new SeenRows(instants, new JoinsToUsers(store).ids());
    List<StoredEvent> versions = new ArrayList<>();
    instants.forEach((user, at) -> versions.addAll(new UserVersions(store, user).before(at)));
    seen.addVersions(versions);
    for (UserSearch events : searches) {
      for (Join join : events.table().joins()) {
        searches.stream()
            .filter(it -> it.definitions().pipeline().equals(events.definitions().pipeline()))
            .filter(it -> it.table().name().equals(join.table().name()))
            .forEach(keyed -> seen.addJoin(events.table(), join, keyed.inHistory(versions)));
      }
    }
    return seen;
  }

  /** Closes the remnants whose views have been rebuilt, and returns the others. */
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
