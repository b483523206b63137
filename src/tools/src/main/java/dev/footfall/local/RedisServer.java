package dev.footfall.local;

import static dev.footfall.local.Ports.LOOPBACK;

import dev.footfall.FootfallException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Starts the machine's own Valkey or Redis. It saves nothing, since a job copies its views again,
 * and so no erased row stays in a dump.
 */
final class RedisServer implements Server {
  private static final List<String> PROGRAMS = List.of("valkey-server", "redis-server");

  /** Finds the server in the folders of a {@code PATH}, or throws with the ways to install it. */
  static Path find(String searchPath) {
    return search(searchPath)
        .orElseThrow(
            () ->
                new FootfallException(
                    LocalStack.NO_REDIS
                        + "\nTo go on without a mirror, run `footfall local start --no-redis`."));
  }

  static Optional<Path> search(String searchPath) {
    return Stream.of(searchPath.split(File.pathSeparator))
        .filter(folder -> !folder.isEmpty())
        .flatMap(folder -> PROGRAMS.stream().map(name -> Path.of(folder, name).toAbsolutePath()))
        .filter(program -> Files.isRegularFile(program) && Files.isExecutable(program))
        .findFirst();
  }

  @Override
  public int portCount() {
    return 1;
  }

  @Override
  public Process launch(ServiceFolder folder, List<Integer> ports, String started)
      throws IOException {
    Path chosen = Path.of(Files.readString(folder.program()));
    Path program =
        Files.isExecutable(chosen) ? chosen : find(System.getenv().getOrDefault("PATH", ""));
    List<String> command = new ArrayList<>(List.of(program.toString()));
    command.addAll(LaunchedProcess.identifyingRedisArguments(folder, started));
    command.addAll(List.of("--bind", LOOPBACK, "--port", String.valueOf(ports.get(0))));
    command.addAll(List.of("--save", "", "--logfile", folder.log().toString()));
    return folder.command(LaunchedProcess.detached(command)).start();
  }

  @Override
  public String readyMessage() {
    return "Ready to accept connections";
  }

  @Override
  public Map<String, String> clientSettings(ServiceFolder folder, List<Integer> ports) {
    return Map.of(Service.REDIS.addressKey(), "redis://" + LOOPBACK + ":" + ports.get(0));
  }
}
