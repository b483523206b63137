package dev.footfall.local;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Starts, lists and stops the local servers of one home folder. A lock in that folder lets only one
 * command at a time start or stop them.
 */
public final class LocalStack {
  /** What to tell the user unless {@link #findsRedis}. */
  public static final String NO_REDIS =
      """
      Neither valkey-server nor redis-server is on PATH. Install one, in one of these ways:
        sudo apt-get install redis-server             Debian and Ubuntu
        sudo dnf install valkey                       Fedora
        brew install valkey                           macOS
        conda install -c conda-forge valkey-server    anywhere, without root""";

  /** Excludes the other threads of this process. The file lock excludes only other processes. */
  private static final Object THREADS = new Object();

  private final Path home;
  private final Consumer<String> progress;

  /**
   * A running service.
   *
   * @param port the port for clients: that of the Kafka broker, HBase's ZooKeeper, Redis, Flink's
   *     REST API, or the TaskManager's RPC
   */
  public record Running(Service service, long pid, int port) {}

  public LocalStack(Path home, Consumer<String> progress) {
    this.home = home.toAbsolutePath().normalize();
    this.progress = progress;
  }

  /** Returns {@code $FOOTFALL_HOME}, or {@code ~/.footfall} if that is not set. */
  public static Path defaultHome() {
    String home = System.getenv().getOrDefault("FOOTFALL_HOME", "");
    return home.isBlank()
        ? Path.of(
            System.getenv().getOrDefault("HOME", System.getProperty("user.home")), ".footfall")
        : Path.of(home);
  }

  /** Whether Valkey or Redis is installed in one of the folders of a {@code PATH}. */
  public static boolean findsRedis(String searchPath) {
    return RedisServer.search(searchPath).isPresent();
  }

  public Path home() {
    return home;
  }

  /**
   * Starts the needed services that are not running, and returns the settings with which clients
   * connect to them. Redis is left out unless the stack has it.
   */
  public Settings start(Collection<Service> needed) {
    Set<Service> services = EnumSet.noneOf(Service.class);
    services.addAll(needed);
    if (services.contains(Service.TASKMANAGER)) {
      services.add(Service.JOBMANAGER);
    }
    if (!hasRedis()) {
      services.remove(Service.REDIS);
    }
    return services.isEmpty() ? Settings.DEFAULTS : locked(() -> startAll(processes(services)));
  }

  /**
   * Makes Redis part of this stack until {@link #removeRedis}, and starts nothing. Throws if no
   * server is installed.
   *
   * @param searchPath the folders in which to look for the server, as in {@code PATH}
   */
  public void addRedis(String searchPath) {
    String program = RedisServer.find(searchPath).toString();
    locked(
        () -> {
          Files.createDirectories(redis().root());
          return Files.writeString(redis().program(), program);
        });
  }

  /** Stops Redis, whose contents are lost, and leaves it out of later starts. */
  public void removeRedis() {
    locked(
        () -> {
          Files.deleteIfExists(redis().program());
          return stopAll(List.of(Service.REDIS));
        });
  }

  public boolean hasRedis() {
    return Files.exists(redis().program());
  }

  /** Returns the services that are running. */
  public List<Running> status() {
    List<Running> running = new ArrayList<>();
    try {
      for (ServerProcess process : processes(List.of(Service.values()))) {
        process
            .running()
            .map(record -> new Running(process.service(), record.pid(), record.ports().get(0)))
            .ifPresent(running::add);
      }
    } catch (IOException e) {
      throw unusable(e);
    }
    return running;
  }

  /** Stops every service and keeps its data. Returns the services that were running. */
  public List<Service> stop() {
    return stop(List.of(Service.values()));
  }

  /** Stops the given services and keeps their data. Returns those that were running. */
  public List<Service> stop(Collection<Service> services) {
    boolean used =
        Files.exists(home) || processes(services).stream().anyMatch(ServerProcess::hasProcess);
    return used ? locked(() -> stopAll(services)) : List.of();
  }

  private Settings startAll(List<ServerProcess> processes) throws IOException {
    new Startup(home, progress, processes).run();
    Settings settings = Settings.DEFAULTS;
    for (ServerProcess process : processes) {
      settings = settings.with(process.clientSettings());
    }
    return settings;
  }

  private List<Service> stopAll(Collection<Service> services) throws IOException {
    List<Service> stopped = new ArrayList<>();
    for (ServerProcess process : processes(services)) {
      if (process.requestStop()) {
        stopped.add(process.service());
      }
    }
    for (ServerProcess process : processes(services)) {
      process.awaitStop();
    }
    return stopped;
  }

  private List<ServerProcess> processes(Collection<Service> services) {
    return services.stream().map(this::process).toList();
  }

  private ServiceFolder redis() {
    return new ServiceFolder(home, Service.REDIS);
  }

  private ServerProcess process(Service service) {
    return new ServerProcess(new ServiceFolder(home, service));
  }

  private <T> T locked(Change<T> change) {
    synchronized (THREADS) {
      try (FileChannel lock =
          FileChannel.open(Files.createDirectories(home).resolve("lock"), CREATE, WRITE)) {
        if (lock.tryLock() == null) {
          progress.accept("Waiting for another command that is starting or stopping " + home);
          lock.lock();
        }
        return change.apply();
      } catch (IOException e) {
        throw unusable(e);
      }
    }
  }

  private FootfallException unusable(IOException cause) {
    return new FootfallException(
        "Cannot use the local stack in %s (%s). FOOTFALL_HOME must name a folder that you can write."
            .formatted(home, cause),
        cause);
  }

  private interface Change<T> {
    T apply() throws IOException;
  }
}
