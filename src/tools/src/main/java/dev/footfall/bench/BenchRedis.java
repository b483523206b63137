package dev.footfall.bench;

import dev.footfall.config.Settings;
import dev.footfall.local.LocalStack;
import dev.footfall.local.Service;
import dev.footfall.store.mirror.MirrorSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.FileUtils;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;

/** A Redis server for one measurement, as the local stack runs it, in a temporary folder. */
final class BenchRedis implements AutoCloseable {
  private static final int TIMEOUT_MILLIS = 60_000;

  private final LocalStack stack;
  private final String url;

  /** The server is detached from this process, so it would outlive an interrupted run. */
  private final Thread onExit;

  BenchRedis(String searchPath) throws IOException {
    stack = new LocalStack(Files.createTempDirectory("footfall-bench-redis"), unused -> {});
    stack.addRedis(searchPath);
    onExit = new Thread(this::remove);
    Runtime.getRuntime().addShutdownHook(onExit);
    url = stack.start(List.of(Service.REDIS)).get(MirrorSettings.URL).orElseThrow().toString();
  }

  Path folder() {
    return stack.home();
  }

  HostAndPort address() {
    URI parsed = URI.create(url);
    return new HostAndPort(parsed.getHost(), parsed.getPort());
  }

  Jedis connect() {
    return new Jedis(URI.create(url), TIMEOUT_MILLIS);
  }

  /** The timeout is long so that a slow read is measured instead of falling back. */
  Settings mirroring(Settings settings) {
    return settings.with(
        Map.of(
            MirrorSettings.URL.key(),
            url,
            MirrorSettings.VIEWS.key(),
            WatchedMirror.VIEW,
            MirrorSettings.TIMEOUT.key(),
            TIMEOUT_MILLIS + "ms"));
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(onExit);
    remove();
  }

  private void remove() {
    stack.removeRedis();
    FileUtils.deleteDirectoryQuietly(stack.home().toFile());
  }
}
