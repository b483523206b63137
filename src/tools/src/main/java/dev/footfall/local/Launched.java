package dev.footfall.local;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A process that was launched for a service's folder. Nothing else is ever signalled.
 *
 * <p>It is known by its command line, which holds its start time and its folder. So none of these
 * is taken for ours: a process that later gets the same pid, a zombie, and a server of the home
 * that this one was copied from. Unlike the start time that the system reports, that on the command
 * line does not move when the wall clock is set.
 */
record Launched(ProcessHandle handle, String started) {
  private static final String STAMP = "-Dfootfall.started=";
  private static final Pattern COMMAND_LINE =
      Pattern.compile(
          "/java\\S* (?:\\(deleted\\) )?" + STAMP + "(\\S+) @(.+?/conf/jvm\\.options) ");

  /** The first arguments of the JVM, by which it is known. */
  static List<String> marks(ServiceFolder folder, String started) {
    return List.of(STAMP + started, "@" + folder.options());
  }

  static Optional<Launched> of(ServiceFolder folder, ProcessHandle handle) {
    Matcher line = COMMAND_LINE.matcher(handle.info().commandLine().orElse(""));
    return line.find() && isSameFile(new File(line.group(2)), folder.options().toFile())
        ? Optional.of(new Launched(handle, line.group(1)))
        : Optional.empty();
  }

  /** Also finds those of which there is no record, and tools that a killed command left. */
  static List<Launched> all(ServiceFolder folder) {
    return ProcessHandle.allProcesses().flatMap(handle -> of(folder, handle).stream()).toList();
  }

  /** Lets the process go on if it is paused. Java has no call that sends SIGCONT. */
  void resume() throws IOException {
    if (ProcessStatus.of(handle.pid()).mayBePaused() && handle.isAlive()) {
      new ProcessBuilder("/bin/sh", "-c", "kill -CONT " + handle.pid()).start().onExit().join();
    }
  }

  /** Follows links, and works for a home that has been deleted. */
  private static boolean isSameFile(File one, File other) {
    try {
      return one.getCanonicalFile().equals(other.getCanonicalFile());
    } catch (IOException unreadable) {
      return one.equals(other);
    }
  }
}
