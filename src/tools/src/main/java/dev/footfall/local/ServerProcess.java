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

/** Starts, watches and stops one service. The caller holds the home's lock while it does. */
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

  /** Whether any process of this service runs, recorded or not. */
  boolean hasProcess() {
    return !Launched.all(folder).isEmpty();
  }

  /** Whether it serves or is starting, and no command has begun to stop it. */
  boolean isUp() throws IOException {
    // A new child's command line is blank for a moment, while the shell gives way to Java.
    boolean alive = child == null ? running().isPresent() : child.isAlive();
    return alive && !Files.exists(folder.stopMark());
  }

  /** The ports of the last process, whether or not it still runs. */
  List<Integer> ports() throws IOException {
    return ProcessRecord.read(folder).map(ProcessRecord::ports).orElse(List.of());
  }

  Map<String, String> clientSettings() throws IOException {
    return server.clientSettings(folder, ports());
  }

  /** First ends what is left of earlier launches, so that two never share the data. */
  void launch(Installation installation, Ports free) throws IOException {
    Jvm jvm = new Jvm(folder, installation.classPath(server.jars()));
    kill();
    List<Integer> ports = free.choose(server.portCount(), ports());
    folder.prepare();
    List<String> arguments = server.configure(jvm, ports);
    String started = Instant.now().toString();
    child = jvm.detach(started, arguments);
    new ProcessRecord(child.pid(), started, ports, false).write(folder);
  }

  /** Whether it has finished starting, whichever command launched it. */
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
    Optional<Launched> process = ProcessRecord.read(folder).flatMap(last -> last.process(folder));
    if (process.isPresent()) {
      process.get().resume();
    }
  }

  /** Returns whether there was anything to stop. */
  boolean requestStop() throws IOException {
    List<Launched> processes = Launched.all(folder);
    for (Launched process : processes) {
      Files.createDirectories(folder.root());
      Files.writeString(folder.stopMark(), "");
      process.handle().destroy();
      process.resume();
    }
    return !processes.isEmpty();
  }

  /** Kills a server that does not end by itself. */
  void awaitStop() throws IOException {
    Polling.until(STOP_LIMIT, () -> !hasProcess());
    kill();
  }

  /** Loses nothing: each server recovers from its own log. */
  void kill() throws IOException {
    Set<Long> pids = new HashSet<>();
    ProcessRecord.read(folder).ifPresent(last -> pids.add(last.pid()));
    for (Launched process : Launched.all(folder)) {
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
