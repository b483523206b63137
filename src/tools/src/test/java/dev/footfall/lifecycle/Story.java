package dev.footfall.lifecycle;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * Applies a random sequence of operations to a pipeline, such as sends, upgrades, backfills and
 * erasures, and checks its values. The steps depend only on the seed, never on timing.
 */
final class Story {
  private static final int PARTITIONS = 2;

  /**
   * The kinds of step, with their relative frequencies. Steps that start a job are rarer, because
   * they take nearly all of the time.
   */
  private enum Step {
    SEND(30),
    REPEAT(20),
    RETENTION(9),
    ERASE(7),
    UPGRADE(11),
    BACKFILL(6),
    FRESH(4),
    RECREATE_TOPIC(4),
    MOVE(3),
    SECOND_PIPELINE(6);

    private final int weight;

    Step(int weight) {
      this.weight = weight;
    }
  }

  private static final List<Step> WEIGHTED_STEPS =
      Stream.of(Step.values())
          .flatMap(step -> Collections.nCopies(step.weight, step).stream())
          .toList();

  private final TestEnvironment environment;
  private final SplittableRandom random;
  private final SaleGenerator generator;
  private final ExpectedEvents expectedEvents = new ExpectedEvents();
  private final List<StoryPipeline> pipelines = new ArrayList<>();
  private final List<Sale> originals = new ArrayList<>();
  private final List<Sale> published = new ArrayList<>();
  private final List<List<Sale>> loads = new ArrayList<>();
  private final List<String> log = new ArrayList<>();
  private Topic topic;
  private boolean topicHasEverything = true;
  private int refusals;

  Story(TestEnvironment environment, long seed) throws Exception {
    this.environment = environment;
    random = new SplittableRandom(seed);
    generator = new SaleGenerator(random);
    topic = environment.topic(PARTITIONS, Map.of());
  }

  void run(int steps) throws Exception {
    send();
    addPipeline(ParsingOptions.random(random));
    for (int i = 0; i < steps; i++) {
      take(generator.pick(WEIGHTED_STEPS));
    }
    for (StoryPipeline each : pipelines) {
      log.add("check " + each.pipeline.view);
      each.checkEverything(generator.midway());
    }
  }

  /** Returns the steps taken so far, one on each line. */
  String describeSteps() {
    return String.join("\n  ", log) + "\n  refusals: " + refusals;
  }

  private void take(Step step) throws Exception {
    switch (step) {
      case SEND -> send();
      case REPEAT -> repeat();
      case RETENTION -> applyRetention();
      case ERASE -> erase();
      case UPGRADE -> upgrade(generator.pick(pipelines));
      case BACKFILL -> backfill();
      case FRESH -> runFresh(generator.pick(pipelines));
      case RECREATE_TOPIC -> recreateTopic();
      case MOVE -> move();
      case SECOND_PIPELINE -> addSecondPipeline();
    }
    // Check only sometimes, so that the next step often meets a job that is still reading or
    // filling.
    if (random.nextInt(3) == 0) {
      log.add("check the rows");
      pipelines.forEach(StoryPipeline::checkRows);
    }
  }

  private void send() throws Exception {
    List<Sale> sales = Stream.generate(generator::any).limit(random.nextInt(4, 12)).toList();
    originals.addAll(sales);
    publish("send", sales);
  }

  /**
   * Sends exact copies of sales that were already sent or loaded, and different sales that reuse an
   * id.
   */
  private void repeat() throws Exception {
    List<Sale> sales = new ArrayList<>();
    for (int i = random.nextInt(2, 6); i > 0; i--) {
      sales.add(
          switch (random.nextInt(4)) {
            case 0 -> generator.reissue(generator.pick(originals));
            case 1 -> generator.pick(loads.isEmpty() ? originals : generator.pick(loads));
            default -> generator.pick(published);
          });
    }
    publish("repeat", sales);
  }

  private void publish(String verb, List<Sale> sales) throws Exception {
    log.add(verb + " " + describe(sales));
    for (int i = 0; i < PARTITIONS; i++) {
      int partition = i;
      topic.send(
          partition,
          sales.stream()
              .filter(sale -> sale.partition(PARTITIONS) == partition)
              .map(Sale::json)
              .toList());
    }
    published.addAll(sales);
    sales.forEach(expectedEvents::sent);
  }

  private void applyRetention() throws Exception {
    int share = random.nextInt(1, 3);
    log.add("retention takes 1/" + share + " of the offsets");
    catchUp();
    topic.expire(end -> end / share);
    topicHasEverything = false;
  }

  private void erase() {
    String user = generator.pick(generator.pick(pipelines).definitions.parsing().users());
    log.add("erase " + user);
    pipelines.get(0).pipeline.commands.run("erase", user, "--yes");
    expectedEvents.erased(user, Instant.now().truncatedTo(ChronoUnit.MILLIS));
  }

  private void upgrade(StoryPipeline which) throws Exception {
    StoryDefinitions next = which.definitions.changed(random);
    log.add("upgrade " + which.pipeline.view + " to " + next);
    next.applyTo(which.pipeline);
    if (accepted(which.pipeline.attempt("upgrade"))) {
      which.definitions = next;
      which.awaitsLoad = false;
    }
    which.definitions.applyTo(which.pipeline);
  }

  /**
   * Either backfills new sales mixed with some that were also sent to the topic, or repeats an
   * earlier backfill.
   */
  private void backfill() throws Exception {
    Set<Sale> sales = new LinkedHashSet<>();
    if (!loads.isEmpty() && random.nextInt(3) == 0) {
      sales.addAll(generator.pick(loads));
    } else {
      Stream.generate(generator::old).limit(6).forEach(sales::add);
      Stream.generate(() -> generator.pick(originals))
          .limit(4)
          .filter(sale -> sale.time().isBefore(generator.cutOver()))
          .forEach(sales::add);
    }
    List<Sale> load = List.copyOf(sales);
    log.add("backfill " + describe(load));
    if (accepted(load(pipelines.get(0), load))) {
      loads.add(load);
      load.forEach(expectedEvents::loaded);
      for (StoryPipeline other : pipelines.subList(1, pipelines.size())) {
        requireAccepted(load(other, load));
      }
    }
  }

  private CommandResult load(StoryPipeline which, List<Sale> sales) throws Exception {
    String input = which.pipeline.input(sales.stream().map(Sale::json).toArray(String[]::new));
    String cutOver = "--cut-over=" + generator.cutOver();
    CommandResult result = which.pipeline.attempt("backfill", input, cutOver);
    if (result.err().contains("--source") && !accepted(result)) {
      result = which.pipeline.attempt("backfill", input, cutOver, "--source=default");
    }
    which.awaitsLoad |= result.status() == 0;
    return result;
  }

  private void runFresh(StoryPipeline which) throws Exception {
    log.add("run " + which.pipeline.view + " --fresh");
    which.pipeline.stop();
    if (accepted(which.pipeline.attempt("run", "--detach", "--fresh"))) {
      which.awaitsLoad = false;
    } else {
      which.start();
    }
  }

  private void recreateTopic() throws Exception {
    boolean stopFirst = random.nextBoolean();
    log.add("recreate the topic, " + (stopFirst ? "with no job" : "under the jobs"));
    catchUp();
    if (stopFirst) {
      for (StoryPipeline each : pipelines) {
        each.pipeline.stop();
      }
    }
    topic.recreate();
    topicHasEverything = false;
    send();
    for (StoryPipeline each : pipelines) {
      each.pipeline.awaitEnd();
      each.start();
    }
  }

  private void move() throws Exception {
    log.add("move to another topic");
    catchUp();
    Topic next = environment.topic(PARTITIONS, Map.of());
    for (StoryPipeline each : pipelines) {
      each.pipeline.topic = next;
      CommandResult result = each.pipeline.attempt("upgrade");
      if (each == pipelines.get(0) && !accepted(result)) {
        each.pipeline.topic = topic;
        return;
      }
      requireAccepted(result);
      each.awaitsLoad = false;
    }
    topic = next;
    topicHasEverything = false;
    send();
  }

  /**
   * Adds a second pipeline, but only while the topic still has every record. Otherwise the new
   * pipeline could not be expected to count all past events.
   */
  private void addSecondPipeline() throws Exception {
    if (pipelines.size() > 1 || !topicHasEverything) {
      repeat();
    } else {
      ParsingOptions parsing =
          random.nextBoolean()
              ? pipelines.get(0).definitions.parsing()
              : ParsingOptions.random(random);
      addPipeline(random.nextBoolean() ? parsing.withSellerAsUser() : parsing);
    }
  }

  private void addPipeline(ParsingOptions parsing) throws Exception {
    Pipeline pipeline = environment.pipeline(topic);
    pipeline.view = pipelines.isEmpty() ? "first_profile" : "second_profile";
    StoryPipeline added =
        new StoryPipeline(pipeline, StoryDefinitions.random(parsing, random), expectedEvents);
    log.add("start " + pipeline.view + " with " + added.definitions);
    for (List<Sale> load : new LinkedHashSet<>(loads)) {
      requireAccepted(load(added, load));
    }
    added.start();
    pipelines.add(added);
  }

  private void catchUp() {
    pipelines.forEach(each -> each.pipeline.catchUp());
  }

  /** Returns true if the command succeeded and false if it refused. A crash fails the test. */
  private boolean accepted(CommandResult result) {
    if (!Pipeline.isRefusal(result)) {
      requireAccepted(result);
      return true;
    }
    refusals++;
    log.add("  refused: " + result.err().strip());
    return false;
  }

  private static void requireAccepted(CommandResult result) {
    assertThat(result.status()).as(result.err()).isZero();
  }

  private static String describe(List<Sale> sales) {
    return sales.stream()
        .map(
            sale ->
                "%s:%s/%s:%dh:%s"
                    .formatted(
                        Objects.requireNonNullElse(sale.id(), "-"),
                        sale.buyer(),
                        sale.seller(),
                        Duration.between(sale.time(), Instant.now()).toHours(),
                        sale.amount()))
        .collect(joining(" "));
  }
}
