package dev.footfall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import dev.footfall.feature.Definitions;
import dev.footfall.format.Codecs;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.sql.PredictWarnings;
import java.io.IOException;
import java.nio.ByteBuffer;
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
      description = "The definitions file, or - for standard input.")
  Path file;

  /** Compiles the file, and shows its warnings. */
  Definitions compile() {
    Definitions definitions =
        file.toString().equals("-") ? fromInput() : DefinitionCompiler.compile(file);
    Stream.concat(
            definitions.warnings().stream(),
            PredictWarnings.of(definitions, Thread.currentThread().getContextClassLoader())
                .stream())
        .forEach(text -> Messages.of(command.commandLine()).warn("Warning: " + text));
    return definitions;
  }

  /** The text has no folder, so its models are found from the working directory. */
  private static Definitions fromInput() {
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(System.in.readAllBytes())).toString();
      return DefinitionCompiler.compile(
          text, "<sql>", Thread.currentThread().getContextClassLoader());
    } catch (IOException e) {
      throw new FootfallException("Standard input cannot be read as UTF-8 text: " + e, e);
    }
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
