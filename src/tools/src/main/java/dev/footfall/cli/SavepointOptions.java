package dev.footfall.cli;

import dev.footfall.lifecycle.Deployment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a savepoint goes, and in what format. */
final class SavepointOptions {
  @Option(
      names = "--savepoint-dir",
      paramLabel = "DIR",
      description =
          "A folder on any Flink file system. Default: savepoints/ in the local stack's home, or execution.checkpointing.savepoint-dir.")
  @Nullable String folder;

  @Option(
      names = "--canonical",
      description = "Make a slower savepoint that any state backend can restore.")
  boolean canonical;

  Deployment.Stopping stopping(boolean drain) {
    return new Deployment.Stopping(folder, canonical, drain);
  }
}
