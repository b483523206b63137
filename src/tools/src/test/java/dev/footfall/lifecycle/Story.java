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

/** A random life of a pipeline. The seed decides the steps, and timing has no say in them. */
final class Story {
  private static final int PARTITIONS = 2;

  /** The steps that start a job are the rarer ones, since they take nearly all of the time. */
  private enum Step {
    SEND(30),
    REPEAT(20),
    RETENTION(9),
    ERASE(7),
    UPGRADE(11),
    BACKFILL(6),
    FRESH(4),
    TOPIC_ANEW(4),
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

  private final Site site;
  private final SplittableRandom random;
  private final Market market;
  private final Truth truth = new Truth();
  private final List<StoryPipeline> pipelines = new ArrayList<>();
  private final List<Sale> originals = new ArrayList<>();
  private final List<Sale> published = new ArrayList<>();
  private final List<List<Sale>> loads = new ArrayList<>();
  private final List<String> log = new ArrayList<>();
  private Topic topic;
  private boolean topicHasEverything = true;
  private int refusals;

  Story(Site site, long seed) throws Exception {
    this.site = site;
    random = new SplittableRandom(seed);
    market = new Market(random);
    topic = site.topic(PARTITIONS, Map.of());
  }

  void tell(int steps) throws Exception {
    send();
    addPipeline(Reading.random(random));
    for (int i = 0; i < steps; i++) {
      take(market.pick(WEIGHTED_STEPS));
    }
    for (StoryPipeline each : pipelines) {
      log.add("check " + each.pipeline.view);
      each.checkEverything(market.midway());
    }
  }

  /** The steps so far, a line each. */
  String account() {
    return String.join("\n  ", log) + "\n  refusals: " + refusals;
  }

  private void take(Step step) throws Exception {
    switch (step) {
      case SEND -> send();
      case REPEAT -> repeat();
      case RETENTION -> applyRetention();
      case ERASE -> erase();
      case UPGRADE -> upgrade(market.pick(pipelines));
      case BACKFILL -> backfill();
      case FRESH -> runFresh(market.pick(pipelines));
      case TOPIC_ANEW -> makeTopicAnew();
      case MOVE -> move();
      case SECOND_PIPELINE -> addSecondPipeline();
    }
    // Otherwise the next step meets a job that may still be reading or filling.
    if (random.nextInt(3) == 0) {
      log.add("check the rows");
      pipelines.forEach(StoryPipeline::checkRows);
    }
  }

  private void send() throws Exception {
    List<Sale> sales = Stream.generate(market::any).limit(random.nextInt(4, 12)).toList();
    originals.addAll(sales);
    publish("send", sales);
  }

  /** Exact copies of what was sent or loaded, and used ids on other records. */
  private void repeat() throws Exception {
    List<Sale> sales = new ArrayList<>();
    for (int i = random.nextInt(2, 6); i > 0; i--) {
      sales.add(
          switch (random.nextInt(4)) {
            case 0 -> market.reissue(market.pick(originals));
            case 1 -> market.pick(loads.isEmpty() ? originals : market.pick(loads));
            default -> market.pick(published);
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
    sales.forEach(truth::sent);
  }

  private void applyRetention() throws Exception {
    int share = random.nextInt(1, 3);
    log.add("retention takes 1/" + share + " of the offsets");
    catchUp();
    topic.expire(end -> end / share);
    topicHasEverything = false;
  }

  private void erase() {
    String user = market.pick(market.pick(pipelines).design.reading().users());
    log.add("erase " + user);
    pipelines.get(0).pipeline.commands.run("erase", user, "--yes");
    truth.erased(user, Instant.now().truncatedTo(ChronoUnit.MILLIS));
  }

  private void upgrade(StoryPipeline which) throws Exception {
    Design next = which.design.changed(random);
    log.add("upgrade " + which.pipeline.view + " to " + next);
    next.applyTo(which.pipeline);
    if (accepted(which.pipeline.attempt("upgrade"))) {
      which.design = next;
      which.awaitsLoad = false;
    }
    which.design.applyTo(which.pipeline);
  }

  /** New sales with some that the topic had too, or an earlier load again. */
  private void backfill() throws Exception {
    Set<Sale> sales = new LinkedHashSet<>();
    if (!loads.isEmpty() && random.nextInt(3) == 0) {
      sales.addAll(market.pick(loads));
    } else {
      Stream.generate(market::old).limit(6).forEach(sales::add);
      Stream.generate(() -> market.pick(originals))
          .limit(4)
          .filter(sale -> sale.time().isBefore(market.cutOver()))
          .forEach(sales::add);
    }
    List<Sale> load = List.copyOf(sales);
    log.add("backfill " + describe(load));
    if (accepted(load(pipelines.get(0), load))) {
      loads.add(load);
      load.forEach(truth::loaded);
      for (StoryPipeline other : pipelines.subList(1, pipelines.size())) {
        requireAccepted(load(other, load));
      }
    }
  }

  private CommandResult load(StoryPipeline which, List<Sale> sales) throws Exception {
    String input = which.pipeline.input(sales.stream().map(Sale::json).toArray(String[]::new));
    String cutOver = "--cut-over=" + market.cutOver();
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

  private void makeTopicAnew() throws Exception {
    boolean stopFirst = random.nextBoolean();
    log.add("make the topic anew, " + (stopFirst ? "with no job" : "under the jobs"));
    catchUp();
    if (stopFirst) {
      for (StoryPipeline each : pipelines) {
        each.pipeline.stop();
      }
    }
    topic.makeAnew();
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
    Topic next = site.topic(PARTITIONS, Map.of());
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

  /** A later pipeline is only owed the whole past while the topic and the files still have it. */
  private void addSecondPipeline() throws Exception {
    if (pipelines.size() > 1 || !topicHasEverything) {
      repeat();
    } else {
      Reading reading =
          random.nextBoolean() ? pipelines.get(0).design.reading() : Reading.random(random);
      addPipeline(random.nextBoolean() ? reading.withSellerAsUser() : reading);
    }
  }

  private void addPipeline(Reading reading) throws Exception {
    Pipeline pipeline = site.pipeline(topic);
    pipeline.view = pipelines.isEmpty() ? "first_profile" : "second_profile";
    StoryPipeline added = new StoryPipeline(pipeline, Design.random(reading, random), truth);
    log.add("start " + pipeline.view + " with " + added.design);
    for (List<Sale> load : new LinkedHashSet<>(loads)) {
      requireAccepted(load(added, load));
    }
    added.start();
    pipelines.add(added);
  }

  private void catchUp() {
    pipelines.forEach(each -> each.pipeline.catchUp());
  }

  /** Whether the command did its work. It may refuse instead, but not crash. */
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
