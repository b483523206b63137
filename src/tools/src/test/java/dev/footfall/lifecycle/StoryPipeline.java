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

/** A pipeline of a story, and the checks of what it gives against the {@link Truth}. */
final class StoryPipeline {
  final Pipeline pipeline;

  /** The last design that a command accepted. */
  Design design;

  /** Whether a backfill has stored events that the job will only get when it next starts. */
  boolean awaitsLoad;

  private final Truth truth;

  StoryPipeline(Pipeline pipeline, Design design, Truth truth) {
    this.pipeline = pipeline;
    this.design = design;
    this.truth = truth;
    design.applyTo(pipeline);
  }

  void start() throws Exception {
    pipeline.start();
    awaitsLoad = false;
  }

  /** The live rows, a newly filled feature, a training set and an audit must all be right. */
  void checkEverything(Instant past) throws Exception {
    checkRows();
    design = design.with(StoryFeature.FILLED);
    design.applyTo(pipeline);
    pipeline.upgrade();
    awaitsLoad = false;
    checkRows();
    for (String user : design.reading().users()) {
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
    Reading reading = design.reading();
    checkView(pipeline.view, design.features(), sale -> Map.of("user_id", reading.user(sale)));
    if (design.hasProductView()) {
      checkView(
          Design.productView(pipeline),
          Design.PRODUCT_FEATURES,
          sale -> Map.of("user_id", reading.user(sale), "product", sale.product()));
    }
  }

  private void checkView(
      String view, Collection<StoryFeature> features, Function<Sale, Map<String, String>> key) {
    List<Map<String, String>> expected = new ArrayList<>();
    truth.events(design.reading()).stream()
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
                    // A row over no events means the same as no row.
                    .filteredOn(row -> !"0".equals(row.get("n")))
                    .containsExactlyInAnyOrderElementsOf(expected));
  }

  private void checkTrainingSet(List<Instant> instants) throws Exception {
    Reading reading = design.reading();
    List<Sale> events = truth.events(reading);
    if (events.isEmpty()) {
      return;
    }
    List<String> labels = new ArrayList<>();
    List<Map<String, String>> expected = new ArrayList<>();
    for (String user : reading.users()) {
      for (Instant asOf : instants) {
        labels.add(user + "," + asOf);
        expected.add(
            values(
                design.features(),
                events.stream()
                    .filter(sale -> reading.user(sale).equals(user) && sale.time().isBefore(asOf))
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
        feature -> values.put(feature.column(), feature.value(sales, design.reading(), asOf)));
    return values;
  }
}
