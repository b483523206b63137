package dev.footfall.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/**
 * Tests that no command silently drops state that the stored events cannot rebuild, or presents an
 * incomplete window as complete.
 */
@Tag("long")
class LostHistoryIT extends OnePipeline {
  private static final String MONTH =
      "COUNT(*) FILTER (WHERE event_time >= AGO('30d', '1d')) AS n_30d";

  @ConcurrentTest
  void stateThatOutlivedItsEventsIsDroppedOnlyOnRequest() throws Exception {
    outliveEvents("5s", "COUNT(*) AS n, SUM(amount) AS total");

    pipeline.view = "renamed_profile";
    assertThat(pipeline.refusal("upgrade")).contains("--accept-loss");
    pipeline.view = "user_profile";

    pipeline.columns = "user_id STRING, amount BIGINT";
    assertThat(pipeline.refusal("upgrade")).contains("--accept-loss");
    pipeline.columns = "user_id STRING, amount INT";

    // These features do not depend on the time zone, so the upgrade may either keep their state or
    // refuse.
    pipeline.zone = "Etc/UTC";
    CommandResult respelled = pipeline.attempt("upgrade", "--wait");
    if (respelled.status() != 0) {
      assertThat(respelled.err()).contains("--accept-loss");
      pipeline.zone = "UTC";
    }
    pipeline.expect(ANN, "n=3", "total=6");

    pipeline.stop();
    assertThat(pipeline.refusal("run", "--detach", "--fresh")).contains("--accept-loss");
    topic.send(purchases(10));
    pipeline.start("--fresh", "--accept-loss");
    pipeline.expect(ANN, "n=1", "total=10");
    assertThat(pipeline.incomplete(ANN)).contains("stat:n", "stat:total");
  }

  @ConcurrentTest
  void aLaterBackfillAddsToStateThatOutlivedItsEvents() throws Exception {
    // The TTL must be long enough for the job to read the backfilled events before they expire.
    outliveEvents("60s", "COUNT(*) AS n, SUM(amount) AS total");
    pipeline.stop();

    pipeline.run(
        "backfill", pipeline.input(event("2024-03-10", "'amount':70")), "--cut-over=2024-04-01");
    pipeline.start();

    pipeline.expect(ANN, "n=4", "total=76");
  }

  @ConcurrentTest
  void aTrainingSetStopsAtALabelAfterTheCutOverOnceTheTopicHasUnreadRecords() throws Exception {
    pipeline.features = MONTH;
    pipeline.run(
        "backfill",
        pipeline.input(event(hoursAgo(72), "'amount':70")),
        "--cut-over=" + hoursAgo(48));
    List<String> lately = List.of("ann," + hoursAgo(1));
    assertThat(Rows.cells(pipeline.trainingRows(lately).get(0))).contains("n_30d=1");

    topic.send(event(hoursAgo(2), "'amount':1"));
    CommandResult result = pipeline.train(lately);

    assertThat(Pipeline.isRefusal(result)).as(result.toString()).isTrue();
    assertThat(result.err()).contains("future of the stored events");
  }

  @ConcurrentTest
  void aTrainingSetStopsAtALabelInTheFuture() throws Exception {
    pipeline.features = MONTH;
    pipeline.load(purchases(70));
    List<String> tomorrow = List.of("ann," + hoursAgo(-24));

    CommandResult result = pipeline.train(tomorrow);

    assertThat(Pipeline.isRefusal(result)).as(result.toString()).isTrue();
    assertThat(result.err()).contains("--allow-incomplete");
    assertThat(Rows.cells(pipeline.trainingRows(tomorrow, "--allow-incomplete").get(0)))
        .contains("n_30d=1");
  }

  @ConcurrentTest
  void aTrainingSetStopsAtAWindowOverExpiredEvents() throws Exception {
    outliveEvents("30s", MONTH);
    topic.send(purchases(70));
    pipeline.catchUp();

    assertTrainingSetStopsAt("n_30d");
  }

  @ConcurrentTest
  void aTrainingSetStopsAtAWindowFromBeforeAColumnWasStored() throws Exception {
    environment.set("footfall.events.keep-undeclared", "false");
    pipeline = environment.pipeline(topic);
    pipeline.load(event(hoursAgo(1), "'amount':70,'tip':5"));

    pipeline.columns += ", tip INT";
    pipeline.features = "SUM(tip) FILTER (WHERE event_time >= AGO('30d', '1d')) AS tips_30d";

    assertTrainingSetStopsAt("tips_30d");
  }

  @ConcurrentTest
  void aTrainingSetFromFilesCountsTheWindowsThatStartBeforeThem() throws Exception {
    pipeline.features = MONTH;
    List<String> labels =
        Stream.of("03-11", "03-12", "03-13", "06-01", "06-02")
            .map(day -> "ann,2024-" + day)
            .toList();

    CommandResult result =
        pipeline.train(labels, pipeline.input(event("2024-03-10", "'amount':70")));

    assertThat(result.status()).as(result.err()).isZero();
    assertThat(result.err().lines())
        .anyMatch(line -> line.contains("window") && line.matches("(.* )?3 .*"));
  }

  @ConcurrentTest
  void aFreshStartAfterUnreadRecordsExpiredMarksTheWindowsOverThem() throws Exception {
    resumeAfterLosingUnreadRecords("--fresh");
  }

  @ConcurrentTest
  void acceptingTheLossOfUnreadRecordsMarksTheWindowsOverThem() throws Exception {
    resumeAfterLosingUnreadRecords("--accept-loss");
  }

  @ConcurrentTest
  void aFreshStartDropsTheViewsThatTheFileNoLongerHas() throws Exception {
    pipeline.otherViews =
        "CREATE VIEW spending AS SELECT user_id, SUM(amount) AS total FROM behavior GROUP BY user_id;";
    pipeline.load(purchases(70));
    assertThat(pipeline.commands.export("spending")).containsOnlyKeys(ANN);

    pipeline.otherViews = "";
    pipeline.start("--fresh");

    pipeline.expect(ANN, "n=1");
    Waits.upTo(15, "the view's removal")
        .untilAsserted(
            () -> assertThat(pipeline.commands.attempt("export", "spending").out()).isEmpty());
  }

  private void resumeAfterLosingUnreadRecords(String flag) throws Exception {
    pipeline.features = MONTH;
    // The stored events span the window, so only the gap can make it incomplete.
    pipeline.startWith(event(hoursAgo(60 * 24), "'amount':1"), purchases(1)[0]);
    pipeline.stop();
    topic.send(purchases(2, 3));
    topic.expire();
    topic.send(purchases(4));

    pipeline.start(flag);

    pipeline.expect(ANN, "n_30d=2");
    Waits.upTo(15, "the gap")
        .untilAsserted(() -> assertThat(pipeline.incomplete(ANN)).containsExactly("stat:n_30d"));
  }

  /**
   * Starts a job, sends it purchases of 1, 2 and 3, and lets them expire from Kafka and HBase.
   * Afterwards they exist only in the running job's state.
   */
  private void outliveEvents(String ttl, String features) throws Exception {
    environment.set("footfall.table.event-ttl", ttl);
    pipeline = environment.pipeline(topic);
    pipeline.features = features;
    pipeline.startWith(purchases(1, 2, 3));
    topic.expire();
    Waits.upTo(90, "the events' expiry")
        .pollInterval(Duration.ofSeconds(3))
        .until(() -> pipeline.events(ANN).isEmpty());
  }

  private void assertTrainingSetStopsAt(String feature) throws Exception {
    CommandResult result = pipeline.train(List.of("ann," + System.currentTimeMillis()));

    assertThat(Pipeline.isRefusal(result)).as(result.toString()).isTrue();
    assertThat(result.err())
        .contains(feature, "--allow-incomplete")
        .containsPattern("\\d{4}-\\d\\d-\\d\\d");
  }
}
