package dev.footfall.local;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * The state of a process, as read from Linux's {@code /proc/<pid>/status}. On other systems, and
 * for a process that does not exist, {@code fields} is empty.
 */
record ProcessStatus(Map<String, String> fields) {
  private static final int SIGKILL = 9;
  private static final int SIGSTOP = 19;

  static ProcessStatus of(long pid) {
    Map<String, String> fields = new HashMap<>();
    try {
      Path file = Path.of("/proc/" + pid + "/status");
      for (String line : Files.readAllLines(file, StandardCharsets.ISO_8859_1)) {
        int colon = line.indexOf(':');
        fields.put(line.substring(0, colon + 1), line.substring(colon + 1).strip());
      }
    } catch (IOException gone) {
      return new ProcessStatus(Map.of());
    }
    return new ProcessStatus(fields);
  }

  boolean mayBePaused() {
    return fields.isEmpty() || isIn("T") || isPending(SIGSTOP);
  }

  /**
   * Whether SIGKILL is pending. A killed process keeps its command line, and so looks alive, until
   * it is next scheduled.
   */
  boolean isKilled() {
    return isPending(SIGKILL);
  }

  /** Whether the process is terminating, but may still hold its ports and file locks. */
  boolean isEnding() {
    return isIn("Z") ? !"1".equals(fields.get("Threads:")) : isKilled();
  }

  private boolean isIn(String state) {
    return fields.getOrDefault("State:", "").startsWith(state);
  }

  private boolean isPending(int signal) {
    return new BigInteger(fields.getOrDefault("ShdPnd:", "0"), 16).testBit(signal - 1);
  }
}
