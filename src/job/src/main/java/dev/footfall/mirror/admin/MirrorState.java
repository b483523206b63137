package dev.footfall.mirror.admin;

import dev.footfall.FootfallException;
import dev.footfall.store.Store;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.mirror.Gate;
import dev.footfall.store.mirror.MirrorKeys;
import dev.footfall.store.mirror.MirrorSettings;
import dev.footfall.store.mirror.RedisConnection;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;

/**
 * Whether readers get one owner's columns of a view from Redis now.
 *
 * @param owner a pipeline, or {@link ColumnOwnership#IMPORT}
 * @param reason why they do not get all of them there, or empty if they do
 */
public record MirrorState(String view, String owner, Kind kind, String reason) {

  /** The states, from the best to the worst. */
  public enum Kind {
    SERVING,
    /** Rows that Redis has are served, and HBase is asked for the others. */
    COPYING,
    FALLING_BACK,
    /** The owner's last job was started without this view in its settings. */
    OFF,
    /** The command's settings name no mirror. */
    UNKNOWN;

    public String code() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Returns the state of each owner of each view that has, or had, a mirror. */
  public static List<MirrorState> all(Store store) {
    List<MirrorState> states = new ArrayList<>();
    for (MirroredView mirror : store.catalog().mirrors().all()) {
      states.addAll(of(store, mirror));
    }
    return states;
  }

  public static List<MirrorState> of(Store store, MirroredView mirror) {
    List<MirrorState> states =
        store.catalog().ownership().on(mirror.view()).stream()
            .filter(ColumnOwnership::hasFeatures)
            .map(owner -> new Probe(store, mirror, owner.pipeline()).state())
            .toList();
    return states.isEmpty()
        ? List.of(new MirrorState(mirror.view(), "", Kind.OFF, "The view has been dropped."))
        : states;
  }

  public boolean isImported() {
    return owner.equals(ColumnOwnership.IMPORT);
  }

  /** Names the view's part, for a message. */
  public String subject() {
    return isImported() ? view + " (imported columns)" : view;
  }

  /** Returns the subject, the state and the reason. */
  public String describe() {
    return "%s: %s%s"
        .formatted(subject(), kind.code().replace('_', ' '), reason.isEmpty() ? "" : ". " + reason);
  }

  private record Probe(Store store, MirroredView mirror, String owner) {
    MirrorState state() {
      boolean imported = owner.equals(ColumnOwnership.IMPORT);
      if (imported ? mirror.pipelines().isEmpty() : !mirror.pipelines().contains(owner)) {
        return is(Kind.OFF, "Its job was started without the view in footfall.mirror.views.");
      } else if (mirror.shards() == 0) {
        return is(Kind.FALLING_BACK, "The job has not reached " + mirror.address() + " yet.");
      } else if (!mirror.serves(owner)) {
        return is(
            Kind.FALLING_BACK,
            "An import is running. If it was interrupted, run it again, or run `footfall mirror --recopy %s`."
                .formatted(mirror.view()));
      } else if (!MirrorSettings.isEnabled(store.settings())) {
        return is(
            Kind.UNKNOWN,
            "These settings have no footfall.mirror.url. The job uses " + mirror.address() + ".");
      }
      try (RedisCalls redis = new RedisCalls(store.settings())) {
        MirrorKeys keys = new MirrorKeys(mirror, owner);
        return worst(
            IntStream.range(0, keys.shards()).mapToObj(at -> shard(redis, keys.gate(at))).toList());
      } catch (FootfallException e) {
        return is(Kind.FALLING_BACK, String.valueOf(e.getMessage()));
      }
    }

    private MirrorState worst(List<MirrorState> shards) {
      MirrorState worst =
          shards.stream().max(Comparator.comparing(MirrorState::kind)).orElseThrow();
      long alike = shards.stream().filter(worst::equals).count();
      return alike == shards.size()
          ? worst
          : is(
              worst.kind,
              "%s This holds for %d of %d shards.".formatted(worst.reason, alike, shards.size()));
    }

    private MirrorState shard(RedisCalls redis, byte[] key) {
      return redis.at(
          key,
          connection -> {
            Gate gate = Gate.decode(new Jedis(connection).get(key));
            if (gate == null) {
              return is(
                  Kind.FALLING_BACK,
                  "The job is not running, cannot write to Redis, or is behind with it."
                      + otherAddress());
            } else if (!gate.runId().equals(connection.runId())) {
              return is(
                  Kind.FALLING_BACK,
                  "Redis has restarted or failed over, and the job has yet to notice.");
            } else if (gate.epoch() != mirror.epochOf(owner)) {
              return is(
                  Kind.FALLING_BACK, "The copy was invalidated, and the job has yet to notice.");
            } else if (gate.complete()) {
              return is(
                  Kind.SERVING,
                  gate.evictable()
                      ? "HBase answers for keys with no row, because Redis may evict keys."
                      : "");
            }
            return is(
                Kind.COPYING,
                "HBase answers for the rows that Redis lacks." + eviction(connection));
          });
    }

    private static String eviction(RedisConnection connection) {
      Map<String, String> memory = connection.info("memory");
      return "0".equals(memory.get("maxmemory"))
              || "noeviction".equals(memory.get("maxmemory_policy"))
          ? ""
          : " This lasts for as long as Redis is full enough to evict keys.";
    }

    private String otherAddress() {
      String own = store.settings().get(MirrorSettings.URL).orElseThrow().toString();
      return own.equals(mirror.address())
          ? ""
          : " It uses %s, and these settings have %s.".formatted(mirror.address(), own);
    }

    private MirrorState is(Kind kind, String reason) {
      return new MirrorState(mirror.view(), owner, kind, reason);
    }
  }
}
