package dev.footfall.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.batch.load.Import;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.file.InputTable;
import dev.footfall.file.Location;
import dev.footfall.local.CommandResult;
import dev.footfall.local.LocalCluster;
import dev.footfall.store.Store;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.Tag;

/** Checks that erasure removes a user's id from every table, and that no command brings it back. */
@Tag("long")
class ErasureIT extends OnePipeline {
  private static final String ERASED = "gone-user";

  @ConcurrentTest
  void anIdIsParsedWithTheTypeOfUserId() throws Exception {
    pipeline.columns = "user_id BIGINT, amount INT";
    pipeline.load(by("7", "'amount':1"), by("70", "'amount':1"));

    assertThat(pipeline.commands.attempt("erase", "seven", "--yes").err()).contains("BIGINT");
    pipeline.commands.run("erase", "007", "--yes");

    assertThat(pipeline.commands.export("user_profile")).containsOnlyKeys("70");
  }

  @ConcurrentTest
  void rowsAreDeletedUnderEveryKeyThatIdentifiesTheUser() throws Exception {
    pipeline.columns = "login STRING, user_id AS UPPER(login), uid AS UPPER(login)";
    pipeline.otherViews =
        """
        CREATE VIEW by_alias AS SELECT uid, COUNT(*) AS n FROM behavior GROUP BY uid;
        CREATE VIEW by_hash AS SELECT MD5(user_id) AS h, COUNT(*) AS n FROM behavior GROUP BY MD5(user_id);
        CREATE VIEW by_login AS SELECT login, COUNT(*) AS n FROM behavior GROUP BY login;
        """;
    pipeline.startWith(event(hoursAgo(1), "'login':'cy'"), event(hoursAgo(1), "'login':'bob'"));
    pipeline.commands.run("archive", "--view=by_hash", "--where=n >= 1");

    pipeline.commands.run("erase", "CY", "--yes");

    assertThat(pipeline.commands.export("by_alias")).containsOnlyKeys("BOB");
    assertThat(pipeline.commands.export("by_login")).containsOnlyKeys("bob");
    assertThat(cellsWith(DigestUtils.md5Hex("CY"))).isEmpty();

    pipeline.topic.send(event(Instant.now(), "'login':'cy'"));
    pipeline.expect("CY", "n=1");
    assertThat(
            pipeline.commands.export("by_hash").get(DigestUtils.md5Hex("CY")).get("stat:n").asInt())
        .isOne();
    assertThat(pipeline.commands.export("by_login").get("cy").get("stat:n").asInt()).isOne();
  }

  @ConcurrentTest
  void eraseFailsUntilTheViewsThatHoldTheIdAreRebuilt() throws Exception {
    pipeline.columns = "user_id STRING, product STRING";
    pipeline.otherViews =
        """
        CREATE VIEW viewers AS SELECT product, COUNT(*) AS n, LAST_N(user_id, 5) AS latest FROM behavior GROUP BY product;
        CREATE VIEW pairs AS SELECT user_id || product AS pair, COUNT(*) AS n FROM behavior GROUP BY user_id || product;
        CREATE VIEW totals AS SELECT product, COUNT(*) AS n FROM behavior GROUP BY product;
        """;
    pipeline.startWith(
        by(ERASED, "'product':'hat'"), by("bob", "'product':'hat'"), by("bob", "'product':'cap'"));
    pipeline.commands.run("archive", "--view=pairs", "--where=n >= 1");
    pipeline.commands.run("archive", "--view=viewers", "--where=n = 2");

    CommandResult first = pipeline.commands.attempt("erase", ERASED, "--yes");
    assertThat(first.status()).as(first.err()).isOne();
    assertThat(first.err())
        .contains("--rebuild pairs --rebuild viewers", "Took the erased events out of: totals")
        .doesNotContain("--rebuild totals");
    assertThat(pipeline.commands.export("totals").get("hat").get("stat:n").asInt()).isOne();
    assertThat(pipeline.events(ERASED)).isEmpty();
    assertThat(cellsWith(ERASED)).noneMatch(cell -> cell.contains("viewers_archive"));
    assertThat(pipeline.commands.attempt("erase", ERASED, "--yes").status()).isOne();

    assertThat(pipeline.commands.attempt("erase", ERASED, "--finish").status()).isOne();

    pipeline.run("upgrade", "--rebuild=viewers", "--rebuild=pairs", "--wait");
    pipeline.commands.run("erase", ERASED, "--finish");

    assertThat(cellsWith(ERASED)).isEmpty();
    assertThat(pipeline.commands.export("viewers").get("hat").get("stat:latest"))
        .hasToString("[\"bob\"]");
    assertThat(pipeline.commands.export("pairs")).containsOnlyKeys("bobhat", "bobcap");
  }

  @ConcurrentTest
  void finishingKeepsLaterEventsAndTheArchivesOfSharedKeys() throws Exception {
    pipeline.columns = "user_id BIGINT, amount INT";
    pipeline.otherViews =
        """
        CREATE VIEW types AS SELECT event_type, LAST_N(user_id, 5) AS latest FROM behavior GROUP BY event_type;
        CREATE VIEW digits AS SELECT MOD(user_id, 10) AS digit, COUNT(*) AS n FROM behavior GROUP BY MOD(user_id, 10);
        """;
    pipeline.startWith(by("77", "'amount':1"), by("41", "'amount':1"), by("5", "'amount':1"));
    pipeline.commands.run("archive", "--view=digits", "--where=n >= 1");
    List<String> archived = cellsWith("digits_archive");
    assertThat(pipeline.commands.attempt("erase", "77", "--finish").err())
        .contains("Leave --finish out");

    assertThat(pipeline.commands.attempt("erase", "77", "41", "--yes").err()).contains("--finish");
    topic.send(by("77", "'amount':2").replace(hoursAgo(1).toString(), Instant.now().toString()));
    pipeline.expect("77", "n=1");
    pipeline.run("upgrade", "--rebuild=types", "--rebuild=digits", "--wait");
    pipeline.commands.run("erase", "77", "41", "--finish");

    assertThat(pipeline.events("77")).hasSize(1);
    assertThat(pipeline.row("77")).contains("n=1");
    assertThat(pipeline.commands.export("types").get("buy").get("stat:latest"))
        .hasToString("[77,5]");
    assertThat(cellsWith("digits_archive")).isNotEmpty().isEqualTo(archived);
  }

  @ConcurrentTest
  void theBuyerIsRemovedFromTheSellersEventsInAnotherNamespace() throws Exception {
    pipeline.columns = "buyer STRING, user_id AS buyer";
    pipeline.load(event(hoursAgo(1), "'buyer':'" + ERASED + "','seller':'north'"));
    Pipeline buyers = pipeline;
    environment.set("footfall.namespace", LocalCluster.uniqueName("sellers"));
    pipeline = environment.pipeline(topic);
    pipeline.columns = "buyer STRING, seller STRING, user_id AS seller";
    pipeline.features = "LAST_VALUE(buyer) AS latest";
    pipeline.startWith();
    buyers.commands.run("erase", ERASED, "--yes");

    assertThat(pipeline.commands.attempt("erase", ERASED, "--yes").err())
        .contains("--rebuild user_profile");
    pipeline.run("upgrade", "--rebuild=user_profile", "--wait");
    pipeline.commands.run("erase", ERASED, "--finish");

    assertThat(pipeline.events("north")).hasSize(1);
    assertThat(cellsWith(ERASED)).isEmpty();
  }

  @ConcurrentTest
  void theBuyerIsRemovedFromTheSellersEventsOfAnEarlierTopic() throws Exception {
    pipeline.columns = "buyer STRING, user_id AS buyer";
    Pipeline sellers = environment.pipeline(topic);
    sellers.columns = "buyer STRING, seller STRING, user_id AS seller";
    sellers.view = "seller_profile";
    topic.send(event(hoursAgo(1), "'buyer':'" + ERASED + "','seller':'north'"));
    Topic next = environment.topic();
    for (Pipeline each : List.of(pipeline, sellers)) {
      each.startWith();
      each.topic = next;
      each.upgrade();
      each.stop();
    }

    pipeline.commands.run("erase", ERASED, "--yes");

    assertThat(sellers.events("north")).hasSize(1);
    assertThat(cellsWith(ERASED)).isEmpty();
  }

  @ConcurrentTest
  void aDeadLetterIsKeptIfTheIdIsOnlyInAnUnrelatedField() throws Exception {
    pipeline.options.put("fields.user_id", "user.id");
    pipeline.startWith(
        event(hoursAgo(1), "'user':{'id':42},'item':{'id':7},'amount':'lots'"),
        event(hoursAgo(1), "'user':{'id':7},'item':{'id':9},'amount':'few'"));

    pipeline.commands.run("erase", "7", "--yes");

    assertThat(deadLetters("wrong_type")).singleElement().asString().contains("lots");
  }

  @ConcurrentTest
  void anImportRemovesAUserWhoIsErasedWhileItRuns() throws Exception {
    pipeline.load(by(ERASED, "'amount':70"), by("bob", "'amount':5"));
    Path people =
        Files.writeString(
            pipeline.commands.sql.resolveSibling("people.csv"),
            "user_id,age\n,20\n" + ERASED + ",30\nbob,40\n");

    try (Store store = Store.open(pipeline.commands.settings)) {
      Import.Outcome outcome =
          new Import(
                  store,
                  "user_profile",
                  InputTable.open(Location.of(people), CsvOptions.DEFAULTS),
                  "base",
                  Map.of())
              .run(null, false, firstRow -> pipeline.commands.run("erase", ERASED, "--yes"));
      assertThat(List.of(outcome.rows(), outcome.ofErased())).containsExactly(1L, 1L);
    }

    assertThat(cellsWith(ERASED)).isEmpty();
    assertThat(pipeline.commands.export("user_profile").get("bob").get("base:age").asInt())
        .isEqualTo(40);
  }

  @ConcurrentTest
  void anIdThatAViewStillHoldsIsNotArchived() throws Exception {
    pipeline.otherViews =
        "CREATE VIEW types AS SELECT event_type, COUNT(*) AS n, MAX(user_id) AS top FROM behavior GROUP BY event_type;";
    pipeline.load(by(ERASED, "'amount':1"));
    assertThat(pipeline.commands.attempt("erase", ERASED, "--yes").status()).isOne();

    assertThat(pipeline.commands.run("archive", "--view=types", "--where=n >= 1").err())
        .contains("Archived 1 profiles");

    assertThat(cellsWith(ERASED)).isNotEmpty().noneMatch(cell -> cell.contains("_archive"));
  }

  @ConcurrentTest
  void theBuyerIsRemovedFromOtherPipelinesCopiesOfTheRecord() throws Exception {
    pipeline.columns = "buyer STRING, amount INT, user_id AS buyer";
    Pipeline sellers = environment.pipeline(topic);
    sellers.columns = "buyer STRING, seller STRING, amount INT, user_id AS seller";
    sellers.view = "seller_profile";
    sellers.features = "SUM(amount) AS total";
    pipeline.load(event(hoursAgo(1), "'buyer':'" + ERASED + "','seller':'north','amount':70"));
    sellers.startWith();
    sellers.stop();
    sellers.commands.run("archive", "--view=seller_profile", "--where=total >= 1");

    pipeline.commands.run("erase", ERASED, "--yes");

    assertThat(cellsWith(ERASED)).isEmpty();
    assertThat(sellers.trainingRow("north")).contains("total=70");

    sellers.features += ", LAST_VALUE(buyer) AS latest";
    sellers.start("--fresh");
    sellers.expect("north", "total=70", "latest=null");
    assertThat(cellsWith(ERASED)).isEmpty();
  }

  @ConcurrentTest
  void noCommandBringsTheUserBack() throws Exception {
    String[] events = {by(ERASED, "'amount':70"), by("bob", "'amount':5")};
    topic.send(
        by(ERASED, "'amount':'lots'"),
        "{'user_id':'" + ERASED + "','even",
        by("bob", "'amount':'few'"));
    pipeline.startWith(events);
    pipeline.commands.run("erase", ERASED, "--yes");
    Path people =
        Files.writeString(
            pipeline.commands.sql.resolveSibling("people.csv"),
            "user_id,age\n" + ERASED + ",30\nbob,40\n");

    assertThat(pipeline.commands.run("import", "--input=" + people).err())
        .contains("Imported 1 rows", "1 rows of erased users");
    assertThat(cellsWith(ERASED)).isEmpty();
    assertThat(deadLetters("wrong_type")).singleElement().asString().contains("bob");
    assertThat(deadLetters("malformed")).isEmpty();
    List<String> labels = List.of(ERASED + "," + began, "bob," + began);
    assertThat(pipeline.trainingRows(labels, pipeline.input(events)))
        .map(row -> Rows.fields(row).get("n"))
        .containsExactly("0", "1");

    topic.send(
        by(ERASED, "'amount':'more'").replace(hoursAgo(1).toString(), Instant.now().toString()));
    pipeline.catchUp();
    assertThat(deadLetters("wrong_type")).hasSize(2);
  }

  @ConcurrentTest
  void aPipelineInANewNamespaceLeavesTheUserOut() throws Exception {
    pipeline.load(by(ERASED, "'amount':70"), by("bob", "'amount':5"));
    pipeline.commands.run("erase", ERASED, "--yes");

    environment.set("footfall.namespace", LocalCluster.uniqueName("moved"));
    pipeline = environment.pipeline(topic);
    pipeline.startWith();

    assertThat(pipeline.commands.export("user_profile")).containsOnlyKeys("bob");
    assertThat(cellsWith(ERASED)).isEmpty();
  }

  @ConcurrentTest
  void aBackfillIntoANewNamespaceLeavesTheUserOut() throws Exception {
    String[] events = {by(ERASED, "'amount':70"), by("bob", "'amount':5")};
    pipeline.load(events);
    pipeline.commands.run("erase", ERASED, "--yes");

    environment.set("footfall.namespace", LocalCluster.uniqueName("moved"));
    pipeline = environment.pipeline(topic);
    pipeline.run("backfill", pipeline.input(events), "--cut-over=" + Instant.now());

    assertThat(cellsWith("bob")).isNotEmpty();
    assertThat(cellsWith(ERASED)).isEmpty();
  }

  private String by(String user, String fields) {
    return event(hoursAgo(1), fields).replace("'ann'", "'" + user + "'");
  }

  private List<String> deadLetters(String reason) {
    return pipeline.commands.run("dead-letters", "--reason=" + reason, "--json").lines();
  }
}
