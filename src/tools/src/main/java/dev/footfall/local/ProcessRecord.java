package dev.footfall.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;

/**
 * Describes the last process that was started for a service, and is stored in {@code process.json}.
 * The file stays after the process ends, so that the next process can reuse its ports.
 *
 * @param started the start time on the process's command line
 * @param ports the port for clients, then the server's other fixed ports
 * @param ready whether the process has been seen to finish starting
 */
record ProcessRecord(long pid, String started, List<Integer> ports, boolean ready) {
  private static final ObjectMapper JSON = new ObjectMapper();

  ProcessRecord {
    ports = List.copyOf(ports);
    if (ports.isEmpty()) {
      throw new IllegalArgumentException("a server has a port");
    }
  }

  /**
   * Reads a service's record. A damaged file, which a power cut can leave, is treated as missing.
   */
  static Optional<ProcessRecord> read(ServiceFolder folder) throws IOException {
    Path file = folder.processFile();
    if (!Files.exists(file)) {
      return Optional.empty();
    }
    try {
      String text = new String(Files.readAllBytes(file), UTF_8);
      return Optional.ofNullable(JSON.readValue(text, ProcessRecord.class));
    } catch (JacksonException damaged) {
      return Optional.empty();
    }
  }

  void write(ServiceFolder folder) throws IOException {
    Path draft = Path.of(folder.processFile() + ".new");
    JSON.writeValue(draft.toFile(), this);
    Files.move(draft, folder.processFile(), StandardCopyOption.ATOMIC_MOVE);
  }

  ProcessRecord asReady() {
    return new ProcessRecord(pid, started, ports, true);
  }

  /** Returns the recorded process, or empty if it has ended or been killed. */
  Optional<LaunchedProcess> process(ServiceFolder folder) {
    return ProcessHandle.of(pid)
        .filter(handle -> !ProcessStatus.of(pid).isKilled())
        .flatMap(handle -> LaunchedProcess.of(folder, handle))
        .filter(process -> process.started().equals(started));
  }
}
