package dev.footfall.local;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A running process that was launched for a service's folder. The local stack sends signals only to
 * these processes.
 *
 * <p>A process is recognised by its command line, which contains its start time and its folder.
 * This rules out an unrelated process that later gets the same pid, a zombie, and a server of the
 * home folder from which this one was copied. The start time that the operating system reports is
 * not used, because it moves when the wall clock is set.
 */
record LaunchedProcess(ProcessHandle handle, String started) {
  private static final String STARTED_OPTION = "-Dfootfall.started=";
  private static final Pattern COMMAND_LINE =
      Pattern.compile(
          "/java\\S* (?:\\(deleted\\) )?" + STARTED_OPTION + "(\\S+) @(.+?/conf/jvm\\.options) ");
  private static final Pattern REDIS_COMMAND_LINE =
      Pattern.compile(" --syslog-ident footfall\\.started=(\\S+) --dir (.+?) --set-proc-title no ");

  /**
   * A shell script that keeps the terminal's signals, such as Ctrl-C, from reaching the server. It
   * also works on systems that have no setsid.
   */
  private static final String DETACH =
      "trap '' INT HUP; command -v setsid >/dev/null && exec setsid \"$@\"; exec \"$@\"";

  /** Returns a command whose process the terminal's signals do not reach. */
  static List<String> detached(List<String> command) {
    return Stream.concat(Stream.of("/bin/sh", "-c", DETACH, "sh"), command.stream()).toList();
  }

  /**
   * Returns the arguments by which the process is later recognised. They must be the JVM's first
   * arguments.
   */
  static List<String> identifyingArguments(ServiceFolder folder, String started) {
    return List.of(STARTED_OPTION + started, "@" + folder.options());
  }

  /**
   * The same for Redis. It refuses options that it does not know, so the start time is the name for
   * a syslog that it does not use. By default it would also overwrite its command line.
   */
  static List<String> identifyingRedisArguments(ServiceFolder folder, String started) {
    return List.of(
        "--syslog-ident",
        "footfall.started=" + started,
        "--dir",
        folder.data().toString(),
        "--set-proc-title",
        "no");
  }

  static Optional<LaunchedProcess> of(ServiceFolder folder, ProcessHandle handle) {
    boolean redis = folder.service() == Service.REDIS;
    Matcher line =
        (redis ? REDIS_COMMAND_LINE : COMMAND_LINE).matcher(handle.info().commandLine().orElse(""));
    Path own = redis ? folder.data() : folder.options();
    return line.find() && isSameFile(new File(line.group(2)), own.toFile())
        ? Optional.of(new LaunchedProcess(handle, line.group(1)))
        : Optional.empty();
  }

  /**
   * Finds all processes of the folder. They include servers that have no {@link ProcessRecord}, and
   * set-up tools that a killed command left running.
   */
  static List<LaunchedProcess> all(ServiceFolder folder) {
    return ProcessHandle.allProcesses().flatMap(handle -> of(folder, handle).stream()).toList();
  }

  /** Resumes the process if it is paused. This needs a shell, because Java cannot send SIGCONT. */
  void resume() throws IOException {
    if (ProcessStatus.of(handle.pid()).mayBePaused() && handle.isAlive()) {
      new ProcessBuilder("/bin/sh", "-c", "kill -CONT " + handle.pid()).start().onExit().join();
    }
  }

  /**
   * Compares two paths after resolving links. Unlike {@code Files.isSameFile}, it works after the
   * home folder has been deleted.
   */
  private static boolean isSameFile(File one, File other) {
    try {
      return one.getCanonicalFile().equals(other.getCanonicalFile());
    } catch (IOException unreadable) {
      return one.equals(other);
    }
  }
}
