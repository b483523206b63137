package dev.footfall.store.meta;

import dev.footfall.schema.UserField;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * An immutable copy of the list of erased users, as it was read from the meta table.
 *
 * @param sequence the number of the last log entry that has been read
 * @param layout1Version changes whenever an erasure is recorded in the format of layout 1
 * @param instants the erasure times, by the SHA-256 of the user's id and by the hashes of the
 *     user's {@link Aliases}
 * @param latest the latest of the erasure times
 * @param underWay the ids of the users whom a command is still erasing
 * @param views the views that have a key which is an alias of an erased user
 * @param fields the record fields that may identify an erased user
 */
public record Erasures(
    long sequence,
    long layout1Version,
    Map<String, Long> instants,
    long latest,
    Set<String> underWay,
    Set<String> views,
    Set<UserField> fields)
    implements Serializable {
  public static final Erasures NONE =
      new Erasures(0, 0, Map.of(), Long.MIN_VALUE, Set.of(), Set.of(), Set.of());

  /** A job pauses if its copy of the erasures is older than this. */
  public static final Duration MAX_AGE = Duration.ofSeconds(4);

  /**
   * An erasure takes effect this long after it is recorded, so that every running job has seen it
   * by then.
   */
  static final Duration NOTICE = MAX_AGE.plusSeconds(2);

  public static String hash(String user) {
    return DigestUtils.sha256Hex(user);
  }

  public boolean differsFrom(Erasures other) {
    return sequence != other.sequence || layout1Version != other.layout1Version;
  }

  /** Returns the user's erasure time, or {@link Long#MIN_VALUE} if the user was never erased. */
  public long instant(String user) {
    return instants.isEmpty() ? Long.MIN_VALUE : instantOfHash(hash(user));
  }

  /** Returns the erasure time of the user whom this value of a field identifies. */
  public long instant(UserField field, String text) {
    return Math.max(
        instant(field.normalize(text)), instantOfHash(new Aliases.Value(field, text).hash()));
  }

  /** Whether the text would identify an erased user in any of the {@link #fields}. */
  public boolean hasAsFieldValue(String text) {
    return fields.stream().anyMatch(field -> instant(field, text) != Long.MIN_VALUE);
  }

  /**
   * Returns the erasure time of the user to whom a view's row belongs.
   *
   * @param userColumn the index of the user's id in the key, or -1
   */
  public long instant(String view, List<String> key, int userColumn) {
    long instant = userColumn < 0 ? Long.MIN_VALUE : instant(key.get(userColumn));
    for (int i = 0; views.contains(view) && i < key.size(); i++) {
      instant = Math.max(instant, instantOfHash(new Aliases.Key(view, i, key.get(i)).hash()));
    }
    return instant;
  }

  /**
   * Whether a user's event that happened or arrived at this time must be removed. This is on the
   * per-event path.
   */
  public boolean covers(String user, long time) {
    return time < latest && time < instant(user);
  }

  /**
   * Returns the ids of the users whose erasure has begun or finished since an earlier copy was
   * read. The result is absent if some of those users are known only by their hashes.
   */
  public Optional<Set<String>> usersSince(Erasures earlier) {
    Set<String> users = new HashSet<>(underWay);
    users.addAll(earlier.underWay);
    Set<String> named = users.stream().map(Erasures::hash).collect(Collectors.toSet());
    boolean allNamed =
        instants.entrySet().stream()
            .filter(entry -> !entry.getValue().equals(earlier.instants.get(entry.getKey())))
            .map(Map.Entry::getKey)
            .allMatch(hash -> named.contains(hash) || isOfAlias(hash));
    return allNamed ? Optional.of(users) : Optional.empty();
  }

  /** Returns a copy with only these users' erasures. */
  public Erasures only(Map<String, Aliases> users) {
    Map<String, Long> theirs = new HashMap<>();
    users.forEach(
        (user, aliases) ->
            aliases.hashesWith(user).forEach(hash -> theirs.put(hash, instantOfHash(hash))));
    return new Erasures(sequence, layout1Version, theirs, latest, underWay, views, fields);
  }

  /** Returns a newer copy that also has these log entries. */
  public Erasures with(List<Erasure> entries, long last, long version, Set<String> unfinished) {
    Map<String, Long> all = new HashMap<>(instants);
    Set<String> allViews = new HashSet<>(views);
    Set<UserField> allFields = new HashSet<>(fields);
    long newest = latest;
    for (Erasure entry : entries) {
      for (String hash : entry.hashes()) {
        all.merge(hash, entry.instant(), Math::max);
        newest = Math.max(newest, entry.instant());
      }
      allViews.addAll(entry.views());
      allFields.addAll(entry.fields());
    }
    return new Erasures(last, version, all, newest, unfinished, allViews, allFields);
  }

  private long instantOfHash(String hash) {
    return instants.getOrDefault(hash, Long.MIN_VALUE);
  }

  private static boolean isOfAlias(String hash) {
    return hash.indexOf(':') >= 0;
  }
}
