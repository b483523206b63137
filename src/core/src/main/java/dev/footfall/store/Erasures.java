package dev.footfall.store;

import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * The users who have been erased, as of one reading of the meta table.
 *
 * @param instants by the SHA-256 of the user's id
 * @param underWay the ids of those whom a command is still erasing
 */
public record Erasures(long version, Map<String, Long> instants, long latest, Set<String> underWay)
    implements Serializable {
  public static final Erasures NONE = new Erasures(0, Map.of(), Long.MIN_VALUE, Set.of());

  /** A job does nothing on a reading older than this. */
  public static final Duration TRUSTED = Duration.ofSeconds(4);

  /** An erasure lies this far ahead, so every job knows of it before a later event can come. */
  static final Duration NOTICE = TRUSTED.plusSeconds(2);

  static String hash(String user) {
    return DigestUtils.sha256Hex(user);
  }

  /** {@link Long#MIN_VALUE} for a user who has never been erased. */
  public long instant(String user) {
    return instants.isEmpty() ? Long.MIN_VALUE : instants.getOrDefault(hash(user), Long.MIN_VALUE);
  }

  /**
   * Whether an event that happened, or arrived, at that time must go. This is the per-event path.
   */
  public boolean covers(String user, long time) {
    return time < latest && time < instant(user);
  }
}
