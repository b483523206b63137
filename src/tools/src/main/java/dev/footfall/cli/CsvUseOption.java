package dev.footfall.cli;

import dev.footfall.file.CsvUse;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The option that says what a CSV output is for. */
final class CsvUseOption {
  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  @Option(
      names = "--csv-for",
      paramLabel = "USE",
      description =
          "How to write CSV text that a spreadsheet would run as a formula, such as +49151: 'program' writes it unchanged, and 'spreadsheet' puts an apostrophe before it. Default: stop with an error at such text.")
  @Nullable String given;

  CsvUse use() {
    if (given == null) {
      return CsvUse.UNSTATED;
    }
    return switch (given) {
      case "program" -> CsvUse.PROGRAM;
      case "spreadsheet" -> CsvUse.SPREADSHEET;
      default ->
          throw new ParameterException(
              command.commandLine(), "--csv-for is either program or spreadsheet.");
    };
  }
}
