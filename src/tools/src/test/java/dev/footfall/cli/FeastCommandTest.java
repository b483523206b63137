package dev.footfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Python tests give the output to Feast itself. */
class FeastCommandTest {
  private static final String COUNT =
      "CREATE VIEW users AS SELECT user_id, COUNT(*) AS n FROM events GROUP BY user_id;";

  @TempDir Path folder;

  @Test
  void writesEachViewWithItsEntitiesAndTypes() throws IOException {
    CommandResult result =
        feast(
            """
            CREATE VIEW visits AS
            SELECT user_id, shop, COUNT(*) AS n, LAST_N(price, 2) AS `model:n`
            FROM events GROUP BY user_id, shop;
            """);

    assertThat(result.out())
        .isEqualTo(
            """
            # Written by `footfall feast`. Run that again, and `feast apply`, when the views change.

            from datetime import timedelta

            from feast import Entity, FeatureService, FeatureView, Field, FileSource
            from feast.types import Array, Float64, Int32, Int64, String

            user_id_entity = Entity(name="user_id", value_type=String.to_value_type())
            shop_entity = Entity(name="shop", value_type=Int32.to_value_type())

            visits_view = FeatureView(
                name="visits",
                entities=[user_id_entity, shop_entity],
                schema=[
                    Field(name="user_id", dtype=String),
                    Field(name="shop", dtype=Int32),
                    Field(name="n", dtype=Int64),
                    Field(name="model_n", dtype=Array(Float64), tags={"footfall.qualifier": "model:n"}),
                ],
                source=FileSource(
                    name="visits",
                    path="data/visits.parquet",
                    timestamp_field="event_timestamp",
                ),
                ttl=timedelta(0),
            )
            visits_service = FeatureService(name="visits", features=[visits_view])
            """);
  }

  @Test
  void keysThatShareANameShareAnEntityThatHoldsThemAll() throws IOException {
    String python =
        feast(
                """
                CREATE VIEW a AS SELECT shop, shop + 1 AS k, COUNT(*) AS n FROM events GROUP BY shop, shop + 1;
                CREATE VIEW b AS SELECT CAST(shop AS BIGINT) AS shop, user_id AS k, COUNT(*) AS n
                FROM events GROUP BY CAST(shop AS BIGINT), user_id;
                """)
            .out();

    assertThat(python.lines().filter(line -> line.contains("Entity(")))
        .containsExactly(
            "shop_entity = Entity(name=\"shop\", value_type=Int64.to_value_type())",
            "k_entity = Entity(name=\"k\", value_type=String.to_value_type())");
  }

  @Test
  void oddNamesStayText() throws IOException {
    String python =
        feast(
                """
                CREATE VIEW `1.a` AS SELECT user_id, COUNT(*) AS `"\\ 北🛒 %s` FROM events GROUP BY user_id;
                CREATE VIEW `1-a` AS SELECT user_id, COUNT(*) AS n FROM events GROUP BY user_id;
                """)
            .out();

    assertThat(python)
        .contains("name=\"\\\"\\\\ \\u5317\\U0001f6d2 %s\"")
        .contains("\n_1_a_view = ", "\n_1_a_view_2 = ");
  }

  @Test
  void namesThatFeastCouldNotTellApartAreRefused() throws IOException {
    String view =
        "CREATE VIEW v AS SELECT user_id, COUNT(*) AS a_b, MAX(shop) AS `%s` FROM events GROUP BY user_id;";

    assertThat(feast(view.formatted("a:b")).err()).contains("'stat:a_b' and 'a:b' have the same");
    assertThat(feast(view.formatted("user:id")).err()).contains("'user:id'", "a key column");
  }

  @Test
  void itReplacesOnlyItsOwnFileInARepository() throws IOException {
    Path repository = folder.resolve("new/repository");
    Path module = repository.resolve("footfall_views.py");
    Path store = repository.resolve("feature_store.yaml");
    String output = "--output=" + repository;

    assertThat(feast(COUNT, output).status()).isZero();
    assertThat(store).content().contains("type: footfall.feast.FootfallOnlineStore");

    Files.writeString(store, "edited");
    assertThat(feast(COUNT.replace("users", "people"), output).status()).isZero();
    assertThat(module).content().contains("people").doesNotContain("users");
    assertThat(store).hasContent("edited");

    Files.writeString(module, "mine");
    assertThat(feast(COUNT, output).err()).contains("this command did not write it");
    assertThat(module).hasContent("mine");
  }

  private CommandResult feast(String views, String... options) throws IOException {
    Path sql =
        Files.writeString(
            folder.resolve("features.sql"),
            """
            CREATE TABLE events (user_id STRING, event_time TIMESTAMP_LTZ(3), shop INT, price DOUBLE)
            WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'json');
            """
                + views);
    return CommandResult.of(
        Stream.concat(Stream.of("feast", "--sql=" + sql), Stream.of(options))
            .toArray(String[]::new));
  }
}
