package dev.footfall.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.catalog.FootfallCatalogFactory;
import dev.footfall.cluster.JobConfiguration;
import dev.footfall.cluster.UserJars;
import dev.footfall.config.Settings;
import dev.footfall.sqlclient.SharedJars;
import dev.footfall.sqlclient.SqlSession;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.apache.flink.configuration.GlobalConfiguration;

/** Runs Flink's SQL client in a separate process, with Footfall's catalog and functions loaded. */
public final class SqlClient {
  /**
   * Matches an output line that reports a failure, but not a row of a result table, which starts
   * with a bar. The output must be searched because the client always exits with 0.
   */
  private static final Pattern FAILURE =
      Pattern.compile(
          "(?s)(?!\\|).*\\e\\[[\\d;]*m\\[ERROR\\] .*|Failed to initialize from sql script.*");

  private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;]*m");

  /** The system property in which {@code bin/footfall} names its class-data archive. */
  private static final String CLASS_DATA = "footfall.class-data";

  private static final String KRB5_CONF = "java.security.krb5.conf";

  private final Installation installation = Installation.find();
  private final Settings settings;
  private final String pipeline;
  private final LocalStack stack;

  /** Creates a launcher. {@code pipeline} is an empty string if there is no pipeline yet. */
  public SqlClient(Settings settings, String pipeline, LocalStack stack) {
    this.settings = settings;
    this.pipeline = pipeline;
    this.stack = stack;
  }

  /** Runs the client interactively on this terminal, and returns its exit status. */
  public int interact() throws IOException {
    Path folder = Files.createTempDirectory("footfall-sql");
    Process client = builder(folder, Map.of(), List.of()).inheritIO().start();
    // Ctrl-C only cancels the client's query, but it also shuts this process down. The hook waits
    // for the client, so that the shell's prompt does not return while the client still runs.
    Thread awaitClient = new Thread(() -> cleanUpAfter(client, folder));
    Runtime.getRuntime().addShutdownHook(awaitClient);
    cleanUpAfter(client, folder);
    return client.exitValue();
  }

  /** Runs a script, which stops at its first failure. Returns whether it succeeded. */
  public boolean run(String script, Consumer<String> out, Consumer<String> err)
      throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("footfall-sql");
    Path file = Files.writeString(folder.resolve("script.sql"), script);
    Process client =
        builder(
                folder,
                Map.of("sql-client.execution.result-mode", "tableau"),
                List.of("-f", file.toString()))
            .redirectErrorStream(true)
            .start();
    client.getOutputStream().close();
    Thread stop = new Thread(client::destroy);
    Runtime.getRuntime().addShutdownHook(stop);
    try (BufferedReader lines = client.inputReader(UTF_8)) {
      boolean failed = false;
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        failed |= FAILURE.matcher(line).matches();
        (failed ? err : out).accept(COLOUR.matcher(line).replaceAll(""));
      }
      return client.waitFor() == 0 && !failed;
    } finally {
      client.destroy();
      Runtime.getRuntime().removeShutdownHook(stop);
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  private static synchronized void cleanUpAfter(Process client, Path folder) {
    client.onExit().join();
    try {
      FileUtils.deleteDirectory(folder.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ProcessBuilder builder(Path folder, Map<String, String> defaults, List<String> arguments)
      throws IOException {
    Map<String, Object> flink = new TreeMap<>(defaults);
    flink.putAll(JobConfiguration.flinkOptions(settings).toMap());
    // Secrets are left out, because the client's SET command lists options unmasked. The catalog
    // reads the complete settings from a separate file.
    flink
        .keySet()
        .removeIf(key -> GlobalConfiguration.isSensitive(key) && !key.startsWith("security."));
    SqlSession.configure(folder, flink);
    Path ours = folder.resolve("footfall.yaml");
    // JSON is valid YAML.
    new ObjectMapper().writeValue(ours.toFile(), settings.asMap());
    Jvm.copyLogging(folder);
    ProcessBuilder builder = new ProcessBuilder(command(folder, arguments));
    builder.environment().put("FLINK_CONF_DIR", folder.toString());
    builder.environment().put(FootfallCatalogFactory.CONFIG_VARIABLE, ours.toString());
    if (!pipeline.isEmpty()) {
      builder.environment().put(FootfallCatalogFactory.PIPELINE_VARIABLE, pipeline);
    }
    return builder;
  }

  private List<String> command(Path folder, List<String> arguments) throws IOException {
    Path log = Files.createDirectories(stack.home().resolve("logs")).resolve("sql-client.log");
    String classPath =
        installation.commandClassPath().stream()
            .map(Path::toString)
            .collect(joining(File.pathSeparator));
    List<String> command =
        new ArrayList<>(
            List.of(
                Jvm.java(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:MetaspaceSize=256m",
                "-Dfile.encoding=UTF-8",
                "-Dlog.file=" + log,
                "-Dlog4j2.configurationFile=" + folder.resolve("log4j2.properties").toUri(),
                "-Djava.io.tmpdir=" + folder));
    command.addAll(Jvm.opens());
    String archive = System.getProperty(CLASS_DATA);
    if (archive != null) {
      command.addAll(List.of("-XX:SharedArchiveFile=" + archive, "-Xlog:all=off"));
    }
    Optional.ofNullable(System.getProperty(KRB5_CONF))
        .ifPresent(file -> command.add("-D" + KRB5_CONF + "=" + file));
    localCluster().map(SharedJars::jvmOptions).ifPresent(command::addAll);
    command.addAll(
        List.of(
            "-cp",
            classPath,
            SqlSession.class.getName(),
            "-j",
            installation.jobJar().toString(),
            "-i",
            installation.sqlFolder().resolve("init.sql").toString()));
    UserJars.current()
        .forEach(jar -> command.addAll(List.of("-j", Path.of(URI.create(jar)).toString())));
    command.addAll(arguments);
    return command;
  }

  /** Returns where to leave jars for the local stack's Flink cluster, if that is running. */
  private Optional<SharedJars> localCluster() {
    Path folder = new ServiceFolder(stack.home(), Service.JOBMANAGER).scratch().resolve("jars");
    return stack.status().stream()
        .filter(server -> server.service() == Service.JOBMANAGER)
        .map(server -> new SharedJars(Ports.LOOPBACK + ":" + server.port(), folder))
        .findAny();
  }
}
