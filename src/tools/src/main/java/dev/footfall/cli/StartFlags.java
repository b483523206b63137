package dev.footfall.cli;

import dev.footfall.startup.StartOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that start a job. */
final class StartFlags {
  @Option(
      names = "--start",
      paramLabel = "WHERE",
      description =
          "Where to start in a topic that the pipeline has not read before: earliest, latest, a time, or same-offsets (for a mirror of the old topic that keeps its offsets). Default: earliest.")
  @Nullable String start;

  @Option(
      names = "--accept-loss",
      description =
          "Continue even if that loses records, or feature values that cannot be rebuilt from the stored events.")
  boolean acceptLoss;

  StartOptions options(List<String> rebuilt) {
    return new StartOptions(start, acceptLoss, rebuilt);
  }
}
