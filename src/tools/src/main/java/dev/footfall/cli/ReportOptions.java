package dev.footfall.cli;

import dev.footfall.event.text.Instants;
import dev.footfall.feature.Definitions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a bounded run: {@code --report}, and the as-of time of its final values. */
final class ReportOptions extends ReportFile {
  @Option(
      names = "--as-of",
      paramLabel = "TIME",
      description =
          "The time as of which the values are computed. Default: just after the last event.")
  @Nullable String asOf;

  boolean given() {
    return asOf != null || file != null;
  }

  @Nullable Long asOf(Definitions definitions) {
    return asOf == null ? null : Instants.parse(asOf, definitions.zone(), "--as-of");
  }
}
