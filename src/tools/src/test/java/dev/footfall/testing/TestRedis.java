package dev.footfall.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.local.Programs;
import dev.footfall.local.ServerProcesses;
import dev.footfall.server.TestAuthority;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.awaitility.core.ConditionFactory;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.exceptions.JedisException;

/**
 * A real Valkey or Redis server on the loopback address. It keeps its port across restarts, and
 * saves nothing unless asked. It is killed when it is closed, or when this JVM exits. Tests that
 * use it are tagged {@code slow} or {@code long}.
 */
public final class TestRedis implements AutoCloseable {
  public static final String HOST = "127.0.0.1";

  private final Options options;
  private final List<String> command;
  private final int port = ServerProcesses.freePort();
  private final Path folder = Files.createTempDirectory("footfall-redis");
  private final Thread atExit = new Thread(this::kill);
  private final JedisClientConfig client;
  private volatile @Nullable Process process;

  /** How a server is started. The servers of one instance share a password and an authority. */
  public static final class Options {
    private final List<String> arguments = new ArrayList<>();
    private @Nullable String password;
    private @Nullable TestAuthority authority;

    private Options() {}

    public Options password(String password) {
      this.password = password;
      return this;
    }

    /** Accepts only TLS, with a certificate for 127.0.0.1 and not for {@code localhost}. */
    public Options tls() throws Exception {
      authority = new TestAuthority();
      return this;
    }

    /** Adds the server's own arguments, such as {@code "--maxmemory", "2mb"}. */
    public Options arguments(String... more) {
      arguments.addAll(List.of(more));
      return this;
    }

    public TestRedis start() throws Exception {
      return new TestRedis(this, List.of());
    }

    /** Starts three primaries that share all slots. */
    public TestRedisCluster startCluster() throws Exception {
      return new TestRedisCluster(this);
    }
  }

  public static Options options() {
    return new Options();
  }

  /** Starts a server with no password and no TLS. */
  public static TestRedis start() throws Exception {
    return options().start();
  }

  TestRedis(Options options, List<String> role) throws Exception {
    this.options = options;
    command = new ArrayList<>(List.of(program(), "--bind", HOST, "--dir", folder.toString()));
    command.addAll(List.of("--save", "", "--repl-diskless-sync-delay", "0"));
    var config = DefaultJedisClientConfig.builder().timeoutMillis(30_000);
    if (options.password != null) {
      command.addAll(List.of("--requirepass", options.password, "--masterauth", options.password));
      config.password(options.password);
    }
    if (options.authority == null) {
      command.addAll(List.of("--port", String.valueOf(port)));
    } else {
      command.addAll(tlsArguments(options.authority));
      config.ssl(true).sslSocketFactory(options.authority.trusting().getSocketFactory());
    }
    command.addAll(role);
    command.addAll(options.arguments);
    client = config.build();
    Runtime.getRuntime().addShutdownHook(atExit);
    launch();
  }

  public int port() {
    return port;
  }

  /** Returns the address, without the password. */
  public String url() {
    return (options.authority == null ? "redis://" : "rediss://") + HOST + ":" + port;
  }

  /** Returns the PEM file that a client of a server with TLS must trust. */
  public Path caFile() {
    return folder.resolve("ca.pem");
  }

  /** Returns a new connection, which the caller closes. */
  public Jedis connect() {
    return new Jedis(new HostAndPort(HOST, port), client);
  }

  /** Runs commands on a connection of their own, as in {@code call(Jedis::dbSize)}. */
  public <T> T call(Function<Jedis, T> commands) {
    try (Jedis jedis = connect()) {
      return commands.apply(jedis);
    }
  }

  /** Ends the server as {@code kill -9} does. It does nothing if the server is not running. */
  public void kill() {
    Process running = process;
    if (running != null) {
      running.destroyForcibly().onExit().join();
    }
  }

  /** Kills the server if it runs, and starts it with no data. */
  public void restart() throws IOException {
    kill();
    Files.deleteIfExists(folder.resolve("dump.rdb"));
    launch();
  }

  /** Returns a dump of what the server holds now, which lasts until the server is closed. */
  public Path saveDump() throws IOException {
    call(Jedis::save);
    return Files.move(
        folder.resolve("dump.rdb"),
        Files.createTempFile(folder, "saved", ".rdb"),
        StandardCopyOption.REPLACE_EXISTING);
  }

  /** Kills the server if it runs, and starts it with the contents of a dump. */
  public void restartFrom(Path dump) throws IOException {
    kill();
    Files.copy(dump, folder.resolve("dump.rdb"), StandardCopyOption.REPLACE_EXISTING);
    launch();
  }

  /** Suspends the server. Its connections stay open, and what is sent waits in them. */
  public void freeze() throws Exception {
    signal("STOP");
  }

  public void thaw() throws Exception {
    signal("CONT");
  }

  public void flush() {
    call(Jedis::flushAll);
  }

  /** Starts a replica of this server, and waits until it has the data. The caller closes it. */
  public TestRedis addReplica() throws Exception {
    TestRedis replica = new TestRedis(options, List.of("--replicaof", HOST, String.valueOf(port)));
    patiently("the replica to synchronize")
        .until(() -> replica.call(Jedis::info).contains("master_link_status:up"));
    return replica;
  }

  /** Makes a replica a primary, with the data that it has received so far. */
  public void promote() {
    call(Jedis::replicaofNoOne);
  }

  @Override
  public void close() throws IOException {
    kill();
    Runtime.getRuntime().removeShutdownHook(atExit);
    FileUtils.deleteDirectory(folder.toFile());
  }

  static ConditionFactory patiently(String what) {
    return await(what)
        .atMost(Duration.ofMinutes(2))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .ignoreExceptionsInstanceOf(JedisException.class);
  }

  private List<String> tlsArguments(TestAuthority authority) throws Exception {
    TestAuthority.Issued issued = authority.issue("redis");
    return List.of(
        "--port",
        "0",
        "--tls-port",
        String.valueOf(port),
        "--tls-cert-file",
        Files.writeString(folder.resolve("chain.pem"), issued.chain()).toString(),
        "--tls-key-file",
        Files.writeString(folder.resolve("key.pem"), issued.key()).toString(),
        "--tls-ca-cert-file",
        Files.writeString(caFile(), authority.rootPem()).toString(),
        "--tls-auth-clients",
        "no",
        "--tls-replication",
        "yes",
        "--tls-cluster",
        "yes");
  }

  private void launch() throws IOException {
    Path log = folder.resolve("server.log");
    Process started =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    process = started;
    patiently("Redis to start")
        .until(() -> !started.isAlive() || Files.readString(log).contains("Ready to accept"));
    assertThat(started.isAlive()).as(Files.readString(log)).isTrue();
  }

  private void signal(String name) throws Exception {
    Process running = process;
    assertThat(running).isNotNull();
    String kill = "kill -%s %s".formatted(name, running.pid());
    assertThat(new ProcessBuilder("sh", "-c", kill).start().waitFor()).as(kill).isZero();
  }

  private static String program() {
    return Programs.find(List.of("valkey-server", "redis-server"), "valkey-server");
  }
}
