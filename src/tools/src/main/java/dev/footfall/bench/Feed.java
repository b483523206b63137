package dev.footfall.bench;

import dev.footfall.feature.Definitions;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.sql.ModelSource;
import java.nio.file.Path;

/**
 * A Kafka topic that holds part of a workload, together with the definitions that read it and the
 * values that they should give.
 */
record Feed(Definitions definitions, long events, ExpectedValues expected) {
  /** The topic of the events, whose table is declared first. */
  String topic() {
    return definitions.tables().get(0).topic();
  }

  /** Returns a feed of the same records, whose definitions declare no event id. */
  Feed withoutIds() {
    String text = definitions.source().replace("event_id STRING, ", "");
    return new Feed(
        DefinitionCompiler.compile(text, "features.sql", getClass().getClassLoader()),
        events,
        expected.countingDuplicates());
  }

  /** Returns a feed of the same records, whose definitions have the view of another file. */
  Feed withView(String file, ExpectedValues.Features features) {
    String text =
        definitions.source().substring(0, definitions.source().indexOf("CREATE VIEW"))
            + Servers.resource(file);
    return new Feed(
        DefinitionCompiler.compile(text, file, getClass().getClassLoader()),
        events,
        expected.of(features));
  }

  /** Returns a feed of the same records, whose prices and categories come from the catalogue. */
  Feed joinedTo(Catalogue catalogue) {
    return new Feed(
        DefinitionCompiler.compile(
            joined(definitions.source(), catalogue), "joined.sql", getClass().getClassLoader()),
        events,
        expected.of(catalogue::features));
  }

  static String joined(String features, Catalogue catalogue) {
    String join = Servers.resource("joined.sql").replace("${catalogue}", catalogue.topic());
    return features
        .replace("FROM behavior", "FROM joined")
        .replace("CREATE VIEW", join + "CREATE VIEW");
  }

  /**
   * Returns a feed of the same topic whose view also has the model scores of sql/features.sql,
   * after its other features.
   */
  Feed scored(Path models) {
    String text =
        definitions.source().replace("CREATE VIEW user_profile", "CREATE TEMPORARY VIEW activity")
            + Servers.resource("scores.sql");
    return withModels(text, "scores.sql", models);
  }

  /** Returns a feed that also has request views, and counts the catalogue's records. */
  Feed withRequests(Path models, Catalogue catalogue) {
    String views = Servers.resource("requests.sql").replace("${catalogue}", catalogue.topic());
    return new Feed(
        withModels(definitions.source() + views, "requests.sql", models).definitions(),
        events + catalogue.versions(),
        expected);
  }

  private Feed withModels(String text, String file, Path models) {
    return new Feed(
        DefinitionCompiler.compile(
            text, file, getClass().getClassLoader(), ModelSource.inFolder(models)),
        events,
        expected);
  }
}
