package dev.footfall.mirror;

import static dev.footfall.mirror.ModelView.ABSENT;
import static dev.footfall.mirror.ModelView.UNKNOWN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.FootfallException;
import dev.footfall.mirror.ModelView.Write;
import dev.footfall.mirror.ModelView.Writer;
import dev.footfall.store.meta.KeyGroupAssignment;
import dev.footfall.testing.TestRedis;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.params.ClientKillParams;

/**
 * Mixes writes, late acknowledgements and copies with faults. Whenever the writers have caught up,
 * a reader must get the table's value or be sent to HBase, and in the end it must get every value.
 */
@Tag("slow")
class RandomFaultsIT {
  private static final int GROUPS = KeyGroupAssignment.KEY_GROUPS;
  private static final int[] KEYS = IntStream.range(0, 24).map(i -> i * 30).toArray();
  private static final int FAULTS = 11;

  @Test
  void everyReadIsRightOrGoesToHbase() throws Exception {
    run(1, FAULTS);
  }

  @Test
  @Tag("long")
  void theSameHoldsForMoreSeeds() throws Exception {
    for (int seed = 2; seed < 6; seed++) {
      run(seed, 5 * FAULTS);
    }
  }

  private static void run(int seed, int faults) throws Exception {
    try (TestRedis redis =
            TestRedis.options().arguments("--enable-debug-command", "local").start();
        ModelView view = new ModelView(redis.url(), 2)) {
      Scenario scenario = new Scenario(redis, view, new Random(seed));
      for (int i = 0; i < faults; i++) {
        scenario.suffer(i % FAULTS, "seed " + seed + ", fault " + i);
      }
      view.converge();
      for (int key : KEYS) {
        assertThat(view.read(key)).isEqualTo(view.stored(key));
      }
    }
  }

  private static final class Scenario {
    private final TestRedis redis;
    private final ModelView view;
    private final Random random;
    private final List<Write> unacknowledged = new ArrayList<>();
    private final List<Writer> zombies = new ArrayList<>();
    private int version;

    Scenario(TestRedis redis, ModelView view, Random random) {
      this.redis = redis;
      this.view = view;
      this.random = random;
      startJob();
    }

    void suffer(int fault, String description) throws Exception {
      traffic(true);
      Path dump = redis.saveDump();
      redis.call(Jedis::save);
      traffic(true);
      inflict(fault, dump);
      traffic(true);
      acknowledgeAll();
      // A writer learns of a fault from its next call to a shard. These rows go to both shards.
      for (Writer writer : view.running()) {
        IntStream.rangeClosed(1, 8).forEach(i -> writer.write(writer.first + i, "probe"));
      }
      view.drain();
      check(description);
      if (random.nextBoolean()) {
        view.converge();
        check(description + ", copied");
      }
    }

    private void inflict(int fault, Path dump) throws Exception {
      switch (fault) {
        case 0 -> redis.flush();
        case 1 -> redis.restartFrom(dump);
        case 2 -> {
          // The same process goes back to the dump, as one does that has been a replica.
          redis.call(at -> at.sendCommand(() -> "DEBUG".getBytes(UTF_8), "RELOAD", "NOSAVE"));
        }
        case 3 -> redis.call(at -> at.clientKill(new ClientKillParams().type(ClientType.NORMAL)));
        case 4 -> redis.call(Jedis::scriptFlush);
        case 5 -> {
          redis.call(at -> at.configSet("maxmemory", "1"));
          traffic(true);
          redis.call(at -> at.configSet("maxmemory", "0"));
        }
        case 6 -> view.record = view.record.invalidated();
        case 7 -> {
          acknowledgeAll();
          restart(Writer::stop);
        }
        case 8 -> restart(Writer::stop);
        case 9 -> {
          zombies.addAll(view.running());
          restart(Writer::crash);
        }
        default -> anyWriter().send(GROUPS, ABSENT, Integer.MAX_VALUE).acknowledge();
      }
    }

    private void restart(Consumer<Writer> end) {
      unacknowledged.forEach(Write::apply);
      view.running().forEach(end);
      startJob();
    }

    private void startJob() {
      int writers = 1 + random.nextInt(3);
      for (int i = 0; i < writers; i++) {
        view.start(i * GROUPS / writers, (i + 1) * GROUPS / writers - 1);
      }
    }

    private void traffic(boolean mayCopy) {
      for (int steps = random.nextInt(60); steps > 0; steps--) {
        int choice = random.nextInt(20);
        if (choice < 7) {
          send();
        } else if (choice < 13 && !unacknowledged.isEmpty()) {
          unacknowledged.remove(random.nextInt(unacknowledged.size())).apply().acknowledge();
        } else if (choice == 13 && !zombies.isEmpty()) {
          zombies.get(random.nextInt(zombies.size())).round();
        } else if (choice == 14 && mayCopy) {
          copy();
        } else {
          anyWriter().round();
        }
      }
    }

    private void send() {
      int key = KEYS[random.nextInt(KEYS.length)];
      Writer writer =
          view.running().stream()
              .filter(it -> it.first <= key && key <= it.last)
              .findAny()
              .orElseThrow();
      Write write = writer.send(key, random.nextInt(4) == 0 ? ABSENT : "v" + ++version);
      unacknowledged.add(random.nextBoolean() ? write.apply() : write);
    }

    private void copy() {
      try {
        view.copyStep(() -> traffic(false));
      } catch (JedisException | FootfallException duringFault) {
        // The copy repeats the step.
      }
    }

    private Writer anyWriter() {
      return view.running().get(random.nextInt(view.running().size()));
    }

    private void acknowledgeAll() {
      unacknowledged.forEach(write -> write.apply().acknowledge());
      unacknowledged.clear();
    }

    private void check(String description) {
      for (int key : KEYS) {
        assertThat(view.read(key))
            .as("%s, key %d", description, key)
            .isIn(view.stored(key), UNKNOWN);
      }
    }
  }
}
