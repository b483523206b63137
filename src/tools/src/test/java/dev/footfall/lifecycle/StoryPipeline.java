package dev.footfall.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * One pipeline of a story, with methods that check its output against the {@link ExpectedEvents}.
 */
final class StoryPipeline {
  final Pipeline pipeline;

  /** The last definitions that a command accepted. */
  StoryDefinitions definitions;

  /** Whether a backfill has stored events that the job will not count until its next start. */
  boolean awaitsLoad;

  private final ExpectedEvents expectedEvents;

  StoryPipeline(Pipeline pipeline, StoryDefinitions definitions, ExpectedEvents expectedEvents) {
    this.pipeline = pipeline;
    this.definitions = definitions;
    this.expectedEvents = expectedEvents;
    definitions.applyTo(pipeline);
  }

  void start() throws Exception {
    pipeline.start();
    awaitsLoad = false;
  }

  /**
   * Checks the live rows, a newly filled feature, a training set, and the result of {@code verify}.
   */
  void checkEverything(Instant past) throws Exception {
    checkRows();
    definitions = definitions.with(StoryFeature.FILLED);
    definitions.applyTo(pipeline);
    pipeline.upgrade();
    awaitsLoad = false;
    checkRows();
    for (String user : definitions.parsing().users()) {
      Waits.upTo(60, "complete features")
          .untilAsserted(
              () ->
                  assertThat(pipeline.incomplete(user))
                      .as("incomplete features of " + user)
                      // A filled window may reach back past the oldest stored event.
                      .isSubsetOf("stat:n_24h", "stat:buys_7d", "stat:spend_30d"));
    }
    checkTrainingSet(List.of(past, Instant.now().truncatedTo(ChronoUnit.MILLIS)));
    CommandResult audit = pipeline.attempt("verify", "--all");
    assertThat(audit.status())
        .as("verify of %s: %s%s", pipeline.view, audit.out(), audit.err())
        .isZero();
  }

  void checkRows() {
    pipeline.catchUp();
    if (awaitsLoad) {
      return;
    }
    ParsingOptions parsing = definitions.parsing();
    checkView(pipeline.view, definitions.features(), sale -> Map.of("user_id", parsing.user(sale)));
    if (definitions.hasProductView()) {
      checkView(
          StoryDefinitions.productView(pipeline),
          StoryDefinitions.PRODUCT_FEATURES,
          sale -> Map.of("user_id", parsing.user(sale), "product", sale.product()));
    }
  }

  private void checkView(
      String view, Collection<StoryFeature> features, Function<Sale, Map<String, String>> key) {
    List<Map<String, String>> expected = new ArrayList<>();
    expectedEvents.events(definitions.parsing()).stream()
        .collect(Collectors.groupingBy(key))
        .forEach(
            (columns, sales) -> {
              Map<String, String> row = values(features, sales, Instant.now());
              row.putAll(columns);
              expected.add(row);
            });
    Waits.upTo(45, "the rows of " + view)
        .untilAsserted(
            () ->
                assertThat(
                        pipeline.commands.run("export", view).lines().stream()
                            .map(Rows::fields)
                            .toList())
                    .as("the rows of " + view)
                    // A row that counts no events is equivalent to no row.
                    .filteredOn(row -> !"0".equals(row.get("n")))
                    .containsExactlyInAnyOrderElementsOf(expected));
  }

  private void checkTrainingSet(List<Instant> instants) throws Exception {
    ParsingOptions parsing = definitions.parsing();
    List<Sale> events = expectedEvents.events(parsing);
    if (events.isEmpty()) {
      return;
    }
    List<String> labels = new ArrayList<>();
    List<Map<String, String>> expected = new ArrayList<>();
    for (String user : parsing.users()) {
      for (Instant asOf : instants) {
        labels.add(user + "," + asOf);
        expected.add(
            values(
                definitions.features(),
                events.stream()
                    .filter(sale -> parsing.user(sale).equals(user) && sale.time().isBefore(asOf))
                    .toList(),
                asOf));
      }
    }
    List<String> rows = pipeline.trainingRows(labels);
    assertThat(rows).hasSameSizeAs(labels);
    for (int i = 0; i < labels.size(); i++) {
      assertThat(Rows.fields(rows.get(i)))
          .as("the training set of %s at %s", pipeline.view, labels.get(i))
          .containsAllEntriesOf(expected.get(i));
    }
  }

  private Map<String, String> values(
      Collection<StoryFeature> features, List<Sale> sales, Instant asOf) {
    Map<String, String> values = new TreeMap<>();
    features.forEach(
        feature -> values.put(feature.column(), feature.value(sales, definitions.parsing(), asOf)));
    return values;
  }
}
