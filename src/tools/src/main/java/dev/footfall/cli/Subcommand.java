package dev.footfall.cli;

import java.io.PrintWriter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The base class of the commands. It gives them picocli's writers and its usage errors. */
abstract class Subcommand {
  @Spec CommandSpec spec;

  /** Standard output, which is for data. */
  final PrintWriter out() {
    return spec.commandLine().getOut();
  }

  /** Standard error, which is for messages. */
  final PrintWriter err() {
    return spec.commandLine().getErr();
  }

  final Messages messages() {
    return Messages.of(spec.commandLine());
  }

  /** Returns the exception for invalid usage, which makes the exit status 2. */
  final ParameterException usageError(String message) {
    return new ParameterException(spec.commandLine(), message);
  }
}
