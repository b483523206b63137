package dev.footfall.mirror;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.mirror.MirrorSettings;
import dev.footfall.store.mirror.RedisConnection;
import dev.footfall.store.mirror.RedisServers;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Refuses, before a job starts, the mirror's settings that waiting would not put right. */
public final class MirrorCheck {
  private static final Logger LOG = LoggerFactory.getLogger(MirrorCheck.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(3);

  /** The script only has to be allowed. It touches nothing. */
  private static final String PROBE_KEY = "footfall:probe";

  private MirrorCheck() {}

  /**
   * Throws if a view is unknown, or if Redis rejects the user. A Redis that does not answer only
   * earns a warning.
   *
   * @param declared the views of the job. Pipelines may share their settings, so the stored views
   *     are known too.
   */
  public static void require(Store store, Collection<String> declared) {
    if (store.settings().get(MirrorSettings.VIEWS).isEmpty()) {
      return;
    }
    Set<String> known = new TreeSet<>(declared);
    if (store.catalog().installed()) {
      store.catalog().ownership().claims().forEach(claim -> known.add(claim.view().name()));
    }
    require(store.settings(), known);
  }

  static void require(Settings settings, Set<String> known) {
    List<String> unknown =
        settings.get(MirrorSettings.VIEWS).stream().filter(view -> !known.contains(view)).toList();
    if (!unknown.isEmpty()) {
      throw new FootfallException(
          "Setting footfall.mirror.views names %s, but the stored views are %s. Correct the name, or remove it."
              .formatted(String.join(", ", unknown), String.join(", ", known)));
    }
    if (!MirrorSettings.isEnabled(settings)) {
      throw new FootfallException(
          "Setting footfall.mirror.views needs footfall.mirror.url. Set it to the address of Redis, such as redis://localhost:6379.");
    }
    try (RedisServers servers = RedisServers.open(settings)) {
      probe(servers);
    }
  }

  private static void probe(RedisServers servers) {
    int slot = JedisClusterCRC16.getSlot(PROBE_KEY);
    try (RedisConnection connection = servers.borrow(slot, Deadline.in(TIMEOUT))) {
      var unused = new Jedis(connection).eval("return 1", 1, PROBE_KEY);
    } catch (JedisAccessControlException e) {
      throw new FootfallException(
          "Redis at %s does not let the job write (%s). Give footfall.mirror.user the permissions in docs/guides/mirror.md."
              .formatted(servers.address(), e.getMessage()),
          e);
    } catch (FootfallException | JedisException e) {
      if (ExceptionUtils.indexOfType(e, JedisAccessControlException.class) >= 0) {
        throw e;
      }
      LOG.warn("The job will write the mirror once it can. {}", e.getMessage());
    }
  }
}
