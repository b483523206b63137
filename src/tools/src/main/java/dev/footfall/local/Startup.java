package dev.footfall.local;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Starts a set of services, whatever state they were left in, and waits until they are ready. The
 * caller must hold the home folder's lock.
 */
record Startup(Path home, Consumer<String> progress, List<ServerProcess> processes) {
  private static final Duration LIMIT = Duration.ofMinutes(5);
  private static final int ATTEMPTS = 3;

  /**
   * Starts the services. A server that exits while starting is launched again, because another
   * process may have taken its port before it could bind.
   */
  void run() throws IOException {
    Map<Service, Integer> failures = new EnumMap<>(Service.class);
    while (true) {
      launchMissing();
      awaitReadyOrEnded();
      List<ServerProcess> ended = missing();
      if (ended.isEmpty()) {
        return;
      }
      for (ServerProcess process : ended) {
        if (failures.merge(process.service(), 1, Integer::sum) == ATTEMPTS) {
          throw process.log().failure("ended while starting");
        }
        progress.accept("The local " + process.service().label() + " ended while starting");
      }
    }
  }

  private void launchMissing() throws IOException {
    for (ServerProcess process : processes) {
      process.resume();
    }
    List<ServerProcess> missing = missing();
    if (missing.stream().anyMatch(each -> each.service() == Service.JOBMANAGER)) {
      // Kill the old TaskManager too. It would take a minute to notice that its JobManager is gone,
      // and would keep running the old jobs until then.
      new ServerProcess(new ServiceFolder(home, Service.TASKMANAGER)).kill();
      processes.stream()
          .filter(each -> each.service() == Service.TASKMANAGER && !missing.contains(each))
          .forEach(missing::add);
    }
    if (!missing.isEmpty()) {
      String names = missing.stream().map(each -> each.service().label()).collect(joining(", "));
      progress.accept("Starting " + names + " in " + home);
    }
    // Kafka goes last, because its first launch waits for its storage to be formatted.
    missing.sort(Comparator.comparing(each -> each.service() == Service.KAFKA));
    Ports ports = new Ports();
    for (ServerProcess process : missing) {
      launch(process, ports);
    }
  }

  private void launch(ServerProcess process, Ports ports) throws IOException {
    List<Integer> earlier = process.portsToKeep();
    process.launch(ports);
    int port = process.ports().get(0);
    if (!earlier.isEmpty() && earlier.get(0) != port) {
      progress.accept(
          "Port %s is taken, so %s moves to %s. Restart any job or command that still uses it."
              .formatted(earlier.get(0), process.service().label(), port));
    }
  }

  /**
   * Waits until all servers are ready or one has exited. They are watched together, because a
   * TaskManager would wait indefinitely for a JobManager that has exited.
   */
  private void awaitReadyOrEnded() throws IOException {
    Polling.until(LIMIT, () -> starting().isEmpty() || !missing().isEmpty());
    List<ServerProcess> stuck = starting();
    if (!stuck.isEmpty() && missing().isEmpty()) {
      stuck.get(0).kill();
      throw stuck.get(0).log().failure("was not ready after " + LIMIT.toMinutes() + " minutes");
    }
  }

  private List<ServerProcess> starting() throws IOException {
    List<ServerProcess> starting = new ArrayList<>();
    for (ServerProcess process : processes) {
      if (!process.checkReady()) {
        starting.add(process);
      }
    }
    return starting;
  }

  private List<ServerProcess> missing() throws IOException {
    List<ServerProcess> missing = new ArrayList<>();
    for (ServerProcess process : processes) {
      if (!process.isUp()) {
        missing.add(process);
      }
    }
    return missing;
  }
}
