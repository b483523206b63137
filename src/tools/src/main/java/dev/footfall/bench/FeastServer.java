package dev.footfall.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.feast.FeastNames;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Feast's own feature server, in a process that first loads the sample profiles into Redis. */
final class FeastServer implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration LOAD_TIMEOUT = Duration.ofMinutes(20);
  private static final Pattern READY =
      Pattern.compile("Listening at: (\\S+).*Application startup complete", Pattern.DOTALL);

  private final Path log;
  private final Process process;
  private final Thread onExit = new Thread(this::kill);

  /** Starts loading, and does not wait. The files go into the Redis server's folder. */
  FeastServer(
      MirrorPrograms.Feast feast, BenchRedis redis, ViewSchema view, SampleProfiles profiles)
      throws IOException {
    Path folder = Files.createDirectory(redis.folder().resolve("feast"));
    log = folder.resolve("log");
    writeView(folder.resolve("view.json"), view);
    writeRows(folder.resolve("rows.jsonl"), profiles);
    ProcessBuilder command =
        new ProcessBuilder(
            feast.python().toString(),
            feast.script().toString(),
            "view.json",
            "rows.jsonl",
            redis.address().toString());
    command.environment().put("FEAST_USAGE", "False");
    // Gunicorn keeps a control socket in one of these.
    command.environment().put("HOME", folder.toString());
    command.environment().put("XDG_RUNTIME_DIR", folder.toString());
    command.directory(folder.toFile()).redirectErrorStream(true).redirectOutput(log.toFile());
    process = command.start();
    Runtime.getRuntime().addShutdownHook(onExit);
  }

  /** Returns a feature's value as Feast holds it, which for a time is in whole seconds. */
  static @Nullable Object carried(@Nullable Object value) {
    return value instanceof Instant time ? (Object) time.getEpochSecond() : value;
  }

  /** Waits until the rows are loaded and the server answers, and returns its URL. */
  String awaitUrl() throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(LOAD_TIMEOUT);
    while (true) {
      boolean ended = process.waitFor(200, TimeUnit.MILLISECONDS);
      String output = new String(Files.readAllBytes(log), UTF_8);
      if (ended || Instant.now().isAfter(deadline)) {
        throw new FootfallException(
            "Feast's server did not start. --feast must name a Python that has feast and redis. It printed:\n"
                + output);
      }
      Matcher ready = READY.matcher(output);
      if (ready.find()) {
        return ready.group(1);
      }
    }
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(onExit);
    kill();
  }

  private void kill() {
    List<ProcessHandle> workers = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    workers.forEach(ProcessHandle::destroyForcibly);
  }

  private static void writeView(Path file, ViewSchema view) throws IOException {
    ObjectNode json = JSON.createObjectNode();
    json.put("name", view.name()).put("key", view.keys().get(0).name());
    ObjectNode features = json.putObject("features");
    List<String> names = new FeastNames(view.name(), view.features()).all();
    for (int i = 0; i < names.size(); i++) {
      features.put(names.get(i), view.features().get(i).type().kind().name());
    }
    JSON.writeValue(file.toFile(), json);
  }

  private static void writeRows(Path file, SampleProfiles profiles) throws IOException {
    try (Writer out = Files.newBufferedWriter(file)) {
      for (int number = 0; number < profiles.count(); number++) {
        Profile profile = profiles.profile(number);
        List<@Nullable Object> row = new ArrayList<>(profile.key());
        row.add(profile.asOf() / 1e3);
        for (Object value : profile.values()) {
          row.add(carried(value));
        }
        out.append(JSON.writeValueAsString(row)).append('\n');
      }
    }
  }
}
