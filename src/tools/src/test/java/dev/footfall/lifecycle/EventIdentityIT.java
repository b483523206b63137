package dev.footfall.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;

/**
 * Tests that each event counts once, whichever pipeline or backfill stores it and however often it
 * arrives.
 */
@Tag("long")
class EventIdentityIT extends OnePipeline {
  private static final String WITH_ID = "user_id STRING, event_id STRING, amount INT";
  private static final String WITH_TOTAL = "COUNT(*) AS n, SUM(amount) AS total";
  private static final String CUT_OVER = "--cut-over=2024-04-01";

  @ConcurrentTest
  void aRecordThatTwoPipelinesStoreUnderDifferentUsersFillsOnce() throws Exception {
    Pipeline sellers = environment.pipeline(topic);
    pipeline.columns = "buyer STRING, seller STRING, amount INT, user_id AS buyer";
    sellers.columns = "buyer STRING, seller STRING, amount INT, user_id AS seller";
    sellers.view = "seller_profile";
    sellers.load(
        "{'buyer':'ann','seller':'bob','event_type':'buy','event_time':'%s','amount':70}"
            .formatted(hoursAgo(1)));
    pipeline.startWith();

    pipeline.addTotal();

    pipeline.expect(ANN, "n=1", "total=70");
  }

  @ConcurrentTest
  void aReplayWithACorrectedTimeFormatLeavesOneEvent() throws Exception {
    pipeline.options.put("event-time.format", "M/d/yyyy H:mm");
    pipeline.load(event("3/4/2024 10:00", "'amount':70"));
    pipeline.options.put("event-time.format", "d/M/yyyy H:mm");
    pipeline.start("--fresh");
    pipeline.catchUp();

    pipeline.addTotal();

    pipeline.expect(ANN, "n=1", "total=70");
    assertThat(pipeline.events(ANN))
        .map(event -> Instant.parse(event.get("event_time").asText()))
        .containsExactly(Instant.parse("2024-04-03T10:00:00Z"));
  }

  @ConcurrentTest
  void eventsOfTwoTopicsMayShareAUserAnIdAndAnInstant() throws Exception {
    Pipeline payments = environment.pipeline(environment.topic());
    payments.columns = "user_id STRING, event_id STRING, card STRING";
    payments.view = "payer_profile";
    pipeline.columns = WITH_ID;
    pipeline.startWith(event(hoursAgo(1), "'event_id':'o1','amount':70"));
    payments.load(event(hoursAgo(1), "'event_id':'o1','card':'visa'"));

    pipeline.addTotal();

    pipeline.expect(ANN, "n=1", "total=70");
  }

  @ConcurrentTest
  void twoBackfillsOfOneDayBothCountAndARepeatAddsNothing() throws Exception {
    pipeline.features = WITH_TOTAL;
    String north = pipeline.input(event("2024-03-10", "'amount':70"));
    pipeline.run("backfill", north, CUT_OVER);
    pipeline.run("backfill", pipeline.input(event("2024-03-10", "'amount':5")), CUT_OVER);
    pipeline.run("backfill", north, CUT_OVER);

    assertThat(pipeline.trainingRow(ANN)).contains("n=2", "total=75");
  }

  @ConcurrentTest
  void aBackfillThatPartlyRepeatsAnotherMustNameItsSource() throws Exception {
    pipeline.features = WITH_TOTAL;
    String inBoth = event("2024-03-10", "'amount':100");
    pipeline.run(
        "backfill",
        pipeline.input(
            event("2024-03-08", "'amount':1"), inBoth, event("2024-03-12", "'amount':2")),
        CUT_OVER);
    String south =
        pipeline.input(
            event("2024-03-09", "'amount':10"), inBoth, event("2024-03-13", "'amount':20"));

    assertThat(pipeline.refusal("backfill", south, CUT_OVER)).contains("--source");
    pipeline.run("backfill", south, CUT_OVER, "--source=south");

    assertThat(pipeline.trainingRow(ANN)).contains("n=6", "total=233");
  }

  @ConcurrentTest
  void aLateRecordFromBeforeTheCutOverCountsUnlessTheFilesHadIt() throws Exception {
    pipeline.features = WITH_TOTAL;
    String loaded = event("2024-03-31T23:50:00Z", "'amount':70");
    pipeline.run("backfill", pipeline.input(loaded), CUT_OVER);

    pipeline.startWith(loaded, event("2024-03-31T23:58:00Z", "'amount':5"));

    pipeline.expect(ANN, "n=2", "total=75");
  }

  @ConcurrentTest
  void anIdThatComesAgainAWeekLaterIsANewEventInEveryMode() throws Exception {
    String[] order = {
      event("2024-03-10T09:00:00Z", "'event_id':'o1','amount':70"),
      event("2024-03-10T10:00:00Z", "'event_id':'o1','amount':70"),
      event("2024-03-17T09:00:00Z", "'event_id':'o1','amount':-20")
    };
    Pipeline backfilled = environment.pipeline(environment.topic());
    backfilled.view = "backfilled_profile";
    for (Pipeline each : List.of(pipeline, backfilled)) {
      each.columns = WITH_ID;
      each.features = WITH_TOTAL;
    }

    CommandResult computed =
        CommandResult.of("compute", "--sql=" + pipeline.write(), pipeline.input(order));
    pipeline.load(order);
    backfilled.run("backfill", backfilled.input(order), CUT_OVER);

    assertThat(
            Map.of(
                "compute",
                Rows.cells(computed.out()),
                "replay",
                pipeline.row(ANN),
                "backfill",
                backfilled.trainingRow(ANN)))
        .allSatisfy((mode, row) -> assertThat(row).as(mode).contains("n=2", "total=50"));
  }

  @ConcurrentTest
  void declaringTheIdLaterCountsEachEventOnceInOldAndNewFeatures() throws Exception {
    String lastWeek = event(hoursAgo(170), "'event_id':'o1','amount':70");
    pipeline.startWith(lastWeek, lastWeek, event(hoursAgo(2), "'event_id':'o2','amount':5"));

    pipeline.columns = WITH_ID;
    pipeline.addTotal();
    pipeline.expect(ANN, "n=2", "total=75");

    topic.send(lastWeek, event(hoursAgo(1), "'event_id':'o3','amount':1"));
    pipeline.expect(ANN, "n=3", "total=76");
  }
}
