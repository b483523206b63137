package dev.footfall.cli;

import dev.footfall.lifecycle.Deployment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that set a savepoint's folder and format. */
final class SavepointOptions {
  @Option(
      names = "--savepoint-dir",
      paramLabel = "DIR",
      description =
          "The folder for the savepoint, on any file system that Flink supports. Default: execution.checkpointing.savepoint-dir, or savepoints/ in the local stack's home.")
  @Nullable String folder;

  @Option(
      names = "--canonical",
      description =
          "Use Flink's canonical savepoint format, which is slower but can be restored with any state backend.")
  boolean canonical;

  Deployment.Stopping stopping(boolean drain) {
    return new Deployment.Stopping(folder, canonical, drain);
  }
}
