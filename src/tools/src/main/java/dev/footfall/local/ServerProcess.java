package dev.footfall.local;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Starts, monitors and stops the process of one service. The caller must hold the home folder's
 * lock while it starts or stops the process.
 */
final class ServerProcess {
  private static final Duration STOP_LIMIT = Duration.ofSeconds(20);

  private final ServiceFolder folder;
  private final Server server;
  private @Nullable Process child;

  ServerProcess(ServiceFolder folder) {
    this.folder = folder;
    this.server = Server.of(folder.service());
  }

  Service service() {
    return folder.service();
  }

  ServerLog log() {
    return new ServerLog(folder);
  }

  Optional<ProcessRecord> running() throws IOException {
    return ProcessRecord.read(folder).filter(record -> record.process(folder).isPresent());
  }

  /** Whether any process of this service is running, even one that has no {@link ProcessRecord}. */
  boolean hasProcess() {
    return !LaunchedProcess.all(folder).isEmpty();
  }

  /** Whether the service is running or starting, and no command has begun to stop it. */
  boolean isUp() throws IOException {
    // A new child's command line is briefly empty while the shell execs Java, so the child is asked
    // directly.
    boolean alive = child == null ? running().isPresent() : child.isAlive();
    return alive && !Files.exists(folder.stopMarker());
  }

  /** The ports of the last process, whether or not it still runs. */
  List<Integer> ports() throws IOException {
    return ProcessRecord.read(folder).map(ProcessRecord::ports).orElse(List.of());
  }

  /** The ports that the next process should have again. */
  List<Integer> portsToKeep() throws IOException {
    return server.keepsPorts() ? ports() : List.of();
  }

  Map<String, String> clientSettings() throws IOException {
    return server.clientSettings(folder, ports());
  }

  /**
   * Launches the server. It first kills any process left from an earlier launch, so that two
   * servers never use the same data.
   */
  void launch(Ports free) throws IOException {
    kill();
    List<Integer> ports = free.choose(server.portCount(), portsToKeep());
    folder.prepare();
    String started = Instant.now().toString();
    child = server.launch(folder, ports, started);
    new ProcessRecord(child.pid(), started, ports, false).write(folder);
  }

  /**
   * Whether the server has finished starting, even if another command launched it. A positive
   * result is saved in its record.
   */
  boolean checkReady() throws IOException {
    Optional<ProcessRecord> record = ProcessRecord.read(folder);
    if (record.isEmpty() || record.get().ready()) {
      return record.isPresent();
    }
    boolean ready = log().contains(server.readyMessage());
    if (ready) {
      record.get().asReady().write(folder);
    }
    return ready;
  }

  void resume() throws IOException {
    Optional<LaunchedProcess> process =
        ProcessRecord.read(folder).flatMap(last -> last.process(folder));
    if (process.isPresent()) {
      process.get().resume();
    }
  }

  /** Asks the service's processes to stop, and returns whether there were any. */
  boolean requestStop() throws IOException {
    List<LaunchedProcess> processes = LaunchedProcess.all(folder);
    for (LaunchedProcess process : processes) {
      Files.createDirectories(folder.root());
      Files.writeString(folder.stopMarker(), "");
      process.handle().destroy();
      process.resume();
    }
    return !processes.isEmpty();
  }

  /** Waits for the server to stop, and kills it if it takes too long. */
  void awaitStop() throws IOException {
    Polling.until(STOP_LIMIT, () -> !hasProcess());
    kill();
  }

  /**
   * Kills the service's processes and waits for them to end. No data is lost, because each server
   * recovers from its own log.
   */
  void kill() throws IOException {
    Set<Long> pids = new HashSet<>();
    ProcessRecord.read(folder).ifPresent(last -> pids.add(last.pid()));
    for (LaunchedProcess process : LaunchedProcess.all(folder)) {
      process.handle().destroyForcibly();
      pids.add(process.handle().pid());
    }
    Polling.until(
        STOP_LIMIT,
        () -> !hasProcess() && pids.stream().noneMatch(pid -> ProcessStatus.of(pid).isEnding()));
    if (hasProcess()) {
      throw log().failure("still runs after being killed");
    }
  }
}
