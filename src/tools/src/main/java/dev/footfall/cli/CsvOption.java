package dev.footfall.cli;

import dev.footfall.event.text.CsvOptions;
import java.util.Map;
import picocli.CommandLine.Option;

/** The option that says how to read a CSV file whose columns no event table declares. */
final class CsvOption {
  @Option(
      names = "--csv-option",
      paramLabel = "KEY=VALUE",
      description =
          "How to read CSV that no table describes: csv.field-delimiter, csv.quote-character, csv.disable-quote-character, csv.escape-character or csv.null-literal. May be repeated.")
  Map<String, String> given = Map.of();

  CsvOptions options() {
    return CsvOptions.ofCommandLine(given);
  }
}
