package dev.footfall.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Tag;

/** Checks that a keyed table's rejected records count as if they had been accepted at first. */
@Tag("long")
class KeyedDeadLettersIT extends OnePipeline {
  @ConcurrentTest
  void resentRowsAndTombstonesKeepTheirPlaces() throws Exception {
    Topic products = environment.topic(1, Map.of("cleanup.policy", "compact"));
    String definitions =
        """
        CREATE TABLE products (id %s, price %<s, PRIMARY KEY (id) NOT ENFORCED)
        WITH ('connector' = 'footfall', 'topic' = '%s', 'format' = 'json');
        CREATE VIEW shop AS SELECT 'all' AS k, SUM(price) AS total FROM products GROUP BY 'all';
        """;
    pipeline.otherViews = definitions.formatted("TINYINT", products.name);
    String dump = pipeline.input("{'id':1,'price':1000}", "{'id':2,'price':2000}");
    pipeline.run("send", dump.replace("--input=", "--input=products="));
    products.sendWithKey("2", "{'id':2,'price':2}");
    products.sendWithKey("300", "{'id':300,'price':4}");
    products.sendWithKey("300", null);
    pipeline.startWith(purchases(1));
    Waits.upTo(60, "the dead letters")
        .until(
            () ->
                pipeline
                        .commands
                        .run("dead-letters", "--reason=wrong_type", "--json")
                        .lines()
                        .size()
                    == 4);

    pipeline.otherViews = definitions.formatted("INT", products.name);
    pipeline.upgrade();
    pipeline.commands.run("dead-letters", "--resend");
    products.sendWithKey("5", "{'id':5,'price':10000}");

    Waits.upTo(60, "the total")
        .untilAsserted(
            () ->
                assertThat(pipeline.commands.export("shop").get("all").get("stat:total").asInt())
                    .isEqualTo(11_002));
    assertThat(pipeline.commands.run("get", "1", "--table=products", "--json").out())
        .contains("\"meta:version_time\":null");
  }
}
