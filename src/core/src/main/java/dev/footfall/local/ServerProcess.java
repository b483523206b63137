package dev.footfall.local;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Starts, awaits and stops one service. The caller holds the home's lock while it does. */
final class ServerProcess {
  private static final Duration START_LIMIT = Duration.ofMinutes(5);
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

  Optional<ProcessRecord> running() throws IOException {
    return ProcessRecord.read(folder).filter(ProcessRecord::running);
  }

  /** The ports of the last process, whether or not it still runs. */
  List<Integer> ports() throws IOException {
    return ProcessRecord.read(folder).map(ProcessRecord::ports).orElse(List.of());
  }

  Map<String, String> clientSettings() throws IOException {
    return server.clientSettings(folder, ports());
  }

  void launch(Installation installation, Ports free) throws IOException {
    Jvm jvm = new Jvm(folder, installation.classPath(server.jars()));
    List<Integer> ports = free.choose(server.portCount(), ports());
    folder.prepare();
    List<String> arguments = server.configure(jvm, ports);
    String started = Instant.now().toString();
    child = jvm.detach(ProcessRecord.stamp(started), arguments);
    new ProcessRecord(child.pid(), started, ports, false).write(folder);
  }

  /** Also waits for a process that an interrupted command launched. */
  void awaitReady() throws IOException {
    ProcessRecord record = ProcessRecord.read(folder).orElseThrow();
    if (record.ready()) {
      return;
    }
    ServerLog log = new ServerLog(folder);
    if (!Polling.until(
        START_LIMIT, () -> !isAlive(record) || log.contains(server.readyMessage()))) {
      record.process().ifPresent(ProcessHandle::destroyForcibly);
      throw log.failure("was not ready after " + START_LIMIT.toMinutes() + " minutes");
    }
    if (!isAlive(record)) {
      throw log.failure("ended while starting");
    }
    record.asReady().write(folder);
  }

  void requestStop() throws IOException {
    running().flatMap(ProcessRecord::process).ifPresent(ProcessHandle::destroy);
  }

  /** Kills a server that does not end by itself: each recovers from its own log. */
  void awaitStop() throws IOException {
    if (!Polling.until(STOP_LIMIT, () -> running().isEmpty())) {
      running().flatMap(ProcessRecord::process).ifPresent(ProcessHandle::destroyForcibly);
      if (!Polling.until(STOP_LIMIT, () -> running().isEmpty())) {
        throw new IOException(service().label() + " still runs after being killed");
      }
    }
  }

  /** A new child's command line is blank for a moment, while the shell gives way to Java. */
  private boolean isAlive(ProcessRecord record) {
    return child == null ? record.running() : child.isAlive();
  }
}
