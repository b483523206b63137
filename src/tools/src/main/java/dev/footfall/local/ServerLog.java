package dev.footfall.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Reads the log and output of a starting server, to learn whether it is ready or why it failed. */
record ServerLog(ServiceFolder folder) {

  boolean contains(String message) throws IOException {
    return text(folder.log()).contains(message);
  }

  /**
   * Builds an exception whose message gives the most likely cause, and names the file that has the
   * details.
   */
  FootfallException failure(String what) throws IOException {
    Optional<String> logged = cause(text(folder.log()));
    String output = text(folder.output());
    Optional<String> cause = logged.or(() -> cause(output)).or(() -> lastLine(output));
    Path file = logged.isEmpty() && cause.isPresent() ? folder.output() : folder.log();
    return new FootfallException(
        "The local %s %s%s. See %s"
            .formatted(
                folder.service().label(), what, cause.map(line -> ": " + line).orElse(""), file));
  }

  /**
   * Finds the first error in the text. Returns the root cause from its stack trace, or the error's
   * own line if there is no trace.
   */
  private static Optional<String> cause(String text) {
    List<String> error =
        text.lines()
            .dropWhile(line -> !line.matches("(\\S+ (ERROR|FATAL) |Error|Exception).*"))
            .toList();
    return error.stream()
        .skip(1)
        .takeWhile(line -> !line.matches("\\d{4}-.*"))
        .filter(line -> line.matches("(Caused by: )?[\\w.$]+(Exception|Error)\\b.*"))
        .reduce((outer, inner) -> inner)
        .or(() -> error.stream().findFirst())
        .map(line -> line.replaceFirst("^Caused by: ", ""));
  }

  private static Optional<String> lastLine(String text) {
    return text.strip().lines().reduce((earlier, later) -> later);
  }

  private static String text(Path file) throws IOException {
    // The server may have written only part of a multi-byte character, which Files.readString would
    // reject.
    return Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
  }
}
