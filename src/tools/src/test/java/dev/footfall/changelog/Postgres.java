package dev.footfall.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import dev.footfall.local.JavaProcess;
import dev.footfall.local.Programs;
import dev.footfall.local.ServerProcesses;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.util.FileUtils;

/** An empty PostgreSQL on the loopback address, with the logical log that Debezium reads. */
final class Postgres implements AutoCloseable {
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  final int port;
  private final ServerProcesses servers;

  /** Not under target/, which the server's user may be unable to reach. */
  private final Path data = Files.createTempDirectory("footfall-postgres");

  Postgres(ServerProcesses servers) throws Exception {
    this.servers = servers;
    port = servers.port();
    if (ROOT) {
      Files.setOwner(
          data,
          data.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
    }
    output(
        unprivileged(
            program("initdb"),
            "--pgdata=" + data,
            "--username=postgres",
            "--auth=trust",
            "--encoding=UTF8",
            "--no-locale",
            "--no-sync"));
    servers.start(
        "postgres",
        unprivileged(
            program("postgres"),
            "-D" + data,
            "--port=" + port,
            "--listen_addresses=127.0.0.1",
            "--unix_socket_directories=",
            "--wal_level=logical",
            "--fsync=off",
            "--timezone=UTC"));
    servers.awaitLog("postgres", "ready to accept connections");
  }

  /** Runs a script, and returns the rows of its queries, one on each line. */
  List<String> run(String script) throws Exception {
    Path file = Files.createTempFile(servers.folder("postgres"), "script", ".sql");
    return output(
            new ProcessBuilder(
                Programs.find("psql", "postgresql"),
                "--host=127.0.0.1",
                "--port=" + port,
                "--username=postgres",
                "--no-psqlrc",
                "--quiet",
                "--tuples-only",
                "--no-align",
                "--set=ON_ERROR_STOP=1",
                "--file=" + Files.writeString(file, script)))
        .lines()
        .toList();
  }

  /** Falls back on PATH if the checkout is in a folder that is closed to the server's user. */
  private String program(String name) throws Exception {
    String found = Programs.find(name, "postgresql");
    return JavaProcess.run(unprivileged("test", "-x", found)).status() == 0 ? found : name;
  }

  /** PostgreSQL refuses to run as root. */
  private ProcessBuilder unprivileged(String... arguments) {
    List<String> command = new ArrayList<>();
    if (ROOT) {
      command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
      command.addAll(List.of("env", "--chdir=" + data));
    }
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command);
  }

  private static String output(ProcessBuilder command) throws Exception {
    CommandResult result = JavaProcess.run(command);
    assertThat(result.status()).as(result.out()).isZero();
    return result.out();
  }

  /** Waits for the server's clients to leave, so close them first. */
  @Override
  public void close() throws IOException {
    servers.stop("postgres");
    FileUtils.deleteDirectory(data.toFile());
  }
}
