package dev.footfall.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;

/** Checks that erasure reaches keyed tables, and what events have joined from them. */
@Tag("long")
class KeyedErasureIT extends OnePipeline {
  private static final String ERASED = "gone-user";

  @ConcurrentTest
  void theUsersVersionsGoAndNoOlderVersionComesBack() throws Exception {
    Topic orders = environment.topic();
    Topic products = environment.topic();
    pipeline.otherViews =
        table("orders", orders, "user_id STRING, total INT")
            + table("products", products, "total INT")
            + """
            CREATE VIEW spend AS SELECT user_id, SUM(total) AS total FROM orders GROUP BY user_id;
            CREATE VIEW shop AS SELECT 'all' AS k, SUM(total) AS total, MAX(user_id) AS top FROM orders GROUP BY 'all';
            CREATE VIEW stock AS SELECT id, SUM(total) AS total FROM products GROUP BY id;
            """;
    orders.send(
        change(5, "1", "'user_id':'bob','total':1"),
        change(4, "1", "'user_id':'" + ERASED + "','total':2"),
        change(5, "2", "'user_id':'" + ERASED + "','total':4"),
        change(4, "2", "'user_id':'bob','total':8"),
        change(5, "3", "'user_id':'" + ERASED + "','total':16"),
        change(5, "4", "'user_id':'" + ERASED + "','total':'lots'"),
        change(5, "5", "'user_id':'bob','total':'few'"));
    products.send(change(5, "3", "'total':7"));
    pipeline.startWith(purchases(1));
    awaitTotal("shop", "all", 26);
    pipeline.commands.run("archive", "--view=shop", "--where=total >= 1");

    assertThat(pipeline.commands.run("erase", ERASED, "--yes").err()).contains("3 versions");

    awaitTotal("shop", "all", 8);
    assertThat(cellsWith(ERASED)).isEmpty();
    assertThat(pipeline.commands.export("spend")).containsOnlyKeys("bob");
    assertThat(pipeline.commands.attempt("get", "1", "--table=orders").out()).doesNotContain("bob");
    assertThat(pipeline.commands.run("get", "3", "--table=products", "--json").out())
        .contains("\"total\":7");
    assertThat(pipeline.commands.run("dead-letters", "--reason=wrong_type", "--json").lines())
        .singleElement()
        .asString()
        .contains("few");

    pipeline.stop();
    orders.send(change(3, "6", "'user_id':'bob','total':32"));
    pipeline.start("--fresh");
    awaitTotal("shop", "all", 40);
    pipeline.awaitCheckpoints(2);
    assertThat(cellsWith(ERASED)).isEmpty();
  }

  @ConcurrentTest
  void otherUsersEventsForgetTheUsersRow() throws Exception {
    Topic listings = environment.topic();
    String joined =
        " FROM behavior AS b JOIN listings FOR SYSTEM_TIME AS OF b.event_time AS p ON p.id = b.item ";
    pipeline.columns = "user_id STRING, item STRING";
    pipeline.otherViews =
        table("listings", listings, "user_id STRING, total INT")
            + ("CREATE VIEW sellers AS SELECT p.user_id, SUM(p.total) AS total%1$s GROUP BY p.user_id;"
                    + "CREATE VIEW buyers AS SELECT b.user_id, SUM(p.total) AS total%1$s GROUP BY b.user_id;")
                .formatted(joined);
    listings.send(
        change(5, "hat", "'user_id':'" + ERASED + "','total':1"),
        change(5, "cap", "'user_id':'bob','total':2"));
    pipeline.startWith(
        event(hoursAgo(1), "'item':'hat'"),
        event(hoursAgo(1), "'item':'cap'"),
        event(hoursAgo(1), "'item':'cap'").replace("ann", ERASED));
    awaitTotal("sellers", "bob", 4);
    pipeline.commands.run("archive", "--view=buyers", "--where=total >= 1");

    assertThat(pipeline.commands.attempt("erase", ERASED, "--yes").err())
        .contains("--rebuild sellers", "and hold no id: buyers")
        .doesNotContain("--rebuild buyers");
    awaitTotal("sellers", "bob", 2);
    pipeline.run("upgrade", "--rebuild=sellers", "--rebuild=buyers", "--wait");
    pipeline.commands.run("erase", ERASED, "--finish");

    assertThat(cellsWith(ERASED)).isEmpty();
    assertThat(pipeline.events(ANN)).hasSize(2);
    awaitTotal("buyers", ANN, 2);
  }

  @ConcurrentTest
  void aKeyThatGivesTheUserLeavesNoTraceEvenInAReplay() throws Exception {
    Topic accounts = environment.topic();
    pipeline.otherViews =
        table("accounts", accounts, "total INT, user_id AS UPPER(id)")
            + "CREATE VIEW shop AS SELECT 'all' AS k, SUM(total) AS total FROM accounts GROUP BY 'all';";
    accounts.send(
        change(5, ERASED, "'total':1"),
        "{'before':{'id':'%s'},'source':{'ts_ms':%s},'op':'d'}"
            .formatted(ERASED, hoursAgo(4).toEpochMilli()),
        change(5, "bob", "'total':2"));
    pipeline.startWith(purchases(1));
    awaitTotal("shop", "all", 2);

    pipeline.commands.run("erase", "GONE-USER", "--yes");
    assertThat(cellsWith(ERASED)).isEmpty();

    pipeline.stop();
    accounts.send(change(3, "cy", "'total':4"));
    pipeline.start("--fresh");
    awaitTotal("shop", "all", 6);
    pipeline.awaitCheckpoints(2);
    assertThat(cellsWith(ERASED)).isEmpty();
  }

  private void awaitTotal(String view, String key, int total) {
    Waits.upTo(60, "the total of " + key)
        .ignoreExceptions()
        .untilAsserted(
            () ->
                assertThat(pipeline.commands.export(view).get(key).get("stat:total").asInt())
                    .isEqualTo(total));
  }

  private String change(int hours, String id, String fields) {
    return "{'after':{'id':'%s',%s},'source':{'ts_ms':%s},'op':'u'}"
        .formatted(id, fields, hoursAgo(hours).toEpochMilli());
  }

  private static String table(String name, Topic topic, String columns) {
    return """
        CREATE TABLE %s (id STRING, %s, PRIMARY KEY (id) NOT ENFORCED)
        WITH ('connector' = 'footfall', 'topic' = '%s', 'format' = 'debezium-json');
        """
        .formatted(name, columns, topic.name);
  }
}
