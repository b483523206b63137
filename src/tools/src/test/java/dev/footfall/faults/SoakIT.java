package dev.footfall.faults;

import dev.footfall.local.Service;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Traffic under faults that a seed chooses. It is run by hand; see docs/reference/guarantees.md.
 */
@EnabledIfSystemProperty(named = "soak.seed", matches = "\\d+")
class SoakIT {
  private interface Harm {
    void to(Rig rig, Random random) throws Exception;
  }

  private record Fault(String name, Harm harm) {}

  private static final List<Fault> FAULTS =
      List.of(
          kill(Service.TASKMANAGER),
          kill(Service.HBASE),
          kill(Service.KAFKA),
          freeze(Service.TASKMANAGER),
          freeze(Service.HBASE),
          freeze(Service.KAFKA),
          freeze(Service.JOBMANAGER),
          new Fault(
              "kill -9 jobmanager",
              (rig, random) -> {
                Servers.kill(Service.JOBMANAGER);
                Servers.restore();
                rig.run();
              }),
          new Fault(
              "stop and rescale",
              (rig, random) -> {
                rig.stop();
                rig.run("--parallelism=" + random.nextInt(1, 4));
              }),
          new Fault(
              "go back to a savepoint",
              (rig, random) -> {
                String older = rig.stop();
                rig.run().awaitCovered();
                rig.job().cancel();
                rig.run("--from", older);
              }));

  @Test
  void endsWithNoDifferingCell(@TempDir Path folder) throws Exception {
    long seed = Long.getLong("soak.seed");
    long millis = Long.getLong("soak.minutes", 10) * 60_000;
    Random random = new Random(seed);
    System.out.println("Soak with seed " + seed);
    try (Rig rig = new Rig(folder, seed, "execution.checkpointing.interval", "3 s").run()) {
      long began = System.currentTimeMillis();
      rig.ledger.flow(2_000);
      while (System.currentTimeMillis() - began < millis) {
        Thread.sleep(random.nextLong(2_000, 15_000));
        Fault fault = FAULTS.get(random.nextInt(FAULTS.size()));
        System.out.printf(
            "%4d s  %-24s", (System.currentTimeMillis() - began) / 1_000, fault.name());
        fault.harm().to(rig, random);
        long ended = System.currentTimeMillis();
        Servers.restore();
        rig.awaitCovered();
        System.out.printf("caught up in %.1f s%n", (System.currentTimeMillis() - ended) / 1e3);
      }
      long cells = rig.assertExact();
      System.out.printf(
          "Seed %d: %d events, %d cells compared, none differs%n",
          seed, rig.ledger.events().size(), cells);
    }
  }

  private static Fault kill(Service service) {
    return new Fault("kill -9 " + service.label(), (rig, random) -> Servers.kill(service));
  }

  private static Fault freeze(Service service) {
    return new Fault(
        "freeze " + service.label(),
        (rig, random) -> {
          Servers.freeze(service);
          Thread.sleep(random.nextLong(2_000, 30_000));
        });
  }
}
