package dev.footfall.cli;

import dev.footfall.feature.Definitions;
import dev.footfall.sql.DefinitionCompiler;
import java.nio.file.Path;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The option that names a definitions file. */
final class DefinitionsOption {
  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  @Option(names = "--sql", required = true, paramLabel = "FILE", description = "The definitions.")
  Path file;

  /** Compiles the file, and shows its warnings. */
  Definitions compile() {
    Definitions definitions = DefinitionCompiler.compile(file);
    definitions
        .warnings()
        .forEach(text -> command.commandLine().getErr().println("Warning: " + text));
    return definitions;
  }
}
