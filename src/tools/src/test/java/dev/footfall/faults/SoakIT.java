package dev.footfall.faults;

import dev.footfall.local.Service;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs traffic through a random sequence of faults, which a seed determines, and then compares
 * every cell. It runs only on request; see docs/reference/guarantees.md.
 */
@EnabledIfSystemProperty(named = "soak.seed", matches = "\\d+")
class SoakIT {
  private interface Injector {
    void inject(FaultHarness harness, Random random) throws Exception;
  }

  private record Fault(String name, Injector injector) {}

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
              (harness, random) -> {
                ServerFaults.kill(Service.JOBMANAGER);
                ServerFaults.restore();
                harness.run();
              }),
          new Fault(
              "stop and rescale",
              (harness, random) -> {
                harness.stop();
                harness.run("--parallelism=" + random.nextInt(1, 4));
              }),
          new Fault(
              "go back to a savepoint",
              (harness, random) -> {
                String older = harness.stop();
                harness.run().awaitCovered();
                harness.job().cancel();
                harness.run("--from", older);
              }));

  @Test
  void endsWithNoDifferingCell(@TempDir Path folder) throws Exception {
    long seed = Long.getLong("soak.seed");
    long millis = Long.getLong("soak.minutes", 10) * 60_000;
    Random random = new Random(seed);
    System.out.println("Soak with seed " + seed);
    try (FaultHarness harness =
        new FaultHarness(folder, seed, "execution.checkpointing.interval", "3 s").run()) {
      long began = System.currentTimeMillis();
      harness.sender.startTraffic(2_000);
      while (System.currentTimeMillis() - began < millis) {
        Thread.sleep(random.nextLong(2_000, 15_000));
        Fault fault = FAULTS.get(random.nextInt(FAULTS.size()));
        System.out.printf(
            "%4d s  %-24s", (System.currentTimeMillis() - began) / 1_000, fault.name());
        fault.injector().inject(harness, random);
        long ended = System.currentTimeMillis();
        ServerFaults.restore();
        harness.awaitCovered();
        System.out.printf("caught up in %.1f s%n", (System.currentTimeMillis() - ended) / 1e3);
      }
      long cells = harness.assertExact();
      System.out.printf(
          "Seed %d: %d events, %d cells compared, none differs%n",
          seed, harness.sender.events().size(), cells);
    }
  }

  private static Fault kill(Service service) {
    return new Fault("kill -9 " + service.label(), (harness, random) -> ServerFaults.kill(service));
  }

  private static Fault freeze(Service service) {
    return new Fault(
        "freeze " + service.label(),
        (harness, random) -> {
          ServerFaults.freeze(service);
          Thread.sleep(random.nextLong(2_000, 30_000));
        });
  }
}
