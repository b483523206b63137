package dev.footfall.cli;

import dev.footfall.pipeline.FeatureGraph;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The option that sets a job's parallelism. */
final class ParallelismOption {
  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  @Nullable Integer value;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description =
          "The job's parallelism. Default: the parallelism of the saved state, or parallelism.default if there is no saved state.")
  void set(int parallelism) {
    if (parallelism < 1 || parallelism > FeatureGraph.MAX_PARALLELISM) {
      throw new ParameterException(
          command.commandLine(),
          "--parallelism must be from 1 to " + FeatureGraph.MAX_PARALLELISM + ".");
    }
    value = parallelism;
  }
}
