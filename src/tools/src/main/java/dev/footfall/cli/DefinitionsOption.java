package dev.footfall.cli;

import dev.footfall.feature.Definitions;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.sql.PredictWarnings;
import java.nio.file.Path;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The option that names a definitions file. */
final class DefinitionsOption {
  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  @Option(
      names = "--sql",
      required = true,
      paramLabel = "FILE",
      description = "The definitions file.")
  Path file;

  /** Compiles the file, and shows its warnings. */
  Definitions compile() {
    Definitions definitions = DefinitionCompiler.compile(file);
    Stream.concat(
            definitions.warnings().stream(),
            PredictWarnings.of(definitions, Thread.currentThread().getContextClassLoader())
                .stream())
        .forEach(text -> command.commandLine().getErr().println("Warning: " + text));
    return definitions;
  }
}
