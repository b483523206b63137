package dev.footfall.cli;

import dev.footfall.feature.Definitions;
import dev.footfall.format.Codecs;
import dev.footfall.schema.EventTable;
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

  /**
   * A live job would wait in silence. It is only a warning, because it may reach what we cannot.
   */
  void warnOfRegistries(Definitions definitions) {
    for (EventTable table : definitions.tables()) {
      Codecs.registryProblem(table)
          .ifPresent(
              problem ->
                  command
                      .commandLine()
                      .getErr()
                      .printf(
                          "Warning: %s If the job meets this too, it waits at the next record of %s.%n",
                          problem, table.name()));
    }
  }
}
