package dev.footfall.local;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.FootfallException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;

/**
 * The last process started for a service. The record outlives it, so its ports are used again.
 *
 * <p>The start time is also on the process's command line, and is matched there. So a process that
 * later gets the same pid is never taken for ours, nor is a zombie; and, unlike the start time that
 * the system reports, it does not move when the wall clock is set.
 *
 * @param ports the port for clients, then the server's other fixed ports
 * @param ready whether the process has been seen to finish starting
 */
record ProcessRecord(long pid, String started, List<Integer> ports, boolean ready) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static Optional<ProcessRecord> read(ServiceFolder folder) throws IOException {
    Path file = folder.processFile();
    if (!Files.exists(file)) {
      return Optional.empty();
    }
    try {
      return Optional.of(JSON.readValue(file.toFile(), ProcessRecord.class));
    } catch (JacksonException e) {
      throw new FootfallException(
          file + " is damaged. End that server if it runs, then delete the file.", e);
    }
  }

  static String stamp(String started) {
    return "-Dfootfall.started=" + started;
  }

  void write(ServiceFolder folder) throws IOException {
    Path draft = Path.of(folder.processFile() + ".new");
    JSON.writeValue(draft.toFile(), this);
    Files.move(draft, folder.processFile(), StandardCopyOption.ATOMIC_MOVE);
  }

  ProcessRecord asReady() {
    return new ProcessRecord(pid, started, ports, true);
  }

  Optional<ProcessHandle> process() {
    return ProcessHandle.of(pid)
        .filter(process -> process.info().commandLine().orElse("").contains(stamp(started)));
  }

  boolean running() {
    return process().isPresent();
  }
}
