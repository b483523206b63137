package dev.footfall.bench;

import dev.footfall.feature.Definitions;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.sql.ModelSource;
import java.nio.file.Path;

/** A topic that holds some of the workload, and the benchmark's definitions over it. */
record Feed(Definitions definitions, long events, ExpectedValues expected) {
  String topic() {
    return definitions.events().topic();
  }

  /** The same records, with the scores of sql/features.sql after the other features. */
  Feed scored(Path models) {
    String text =
        definitions.source().replace("CREATE VIEW user_profile", "CREATE TEMPORARY VIEW activity")
            + Servers.resource("scores.sql");
    return new Feed(
        DefinitionCompiler.compile(
            text, "scores.sql", getClass().getClassLoader(), ModelSource.inFolder(models)),
        events,
        expected);
  }
}
