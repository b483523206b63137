package dev.footfall.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.sql.DefinitionCompiler;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpgradePlanTest {
  private static final String FILE =
      """
      CREATE TABLE e (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), price INT)
      WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'json');
      CREATE VIEW v AS SELECT user_id,
        COUNT(*) FILTER (WHERE event_type = 'buy' AND event_time >= AGO('1d')) AS a,
        SUM(price) AS b,
        MAX(price) AS c
      FROM e GROUP BY user_id;
      """;
  private static final Manifest BEFORE = manifest(FILE);

  @Test
  void reformattingAndReorderingKeepsEverything() {
    String file =
        """
        create table shop (cost int, event_time timestamp_ltz(3), event_type string, user_id string)
        with ('format' = 'json', 'topic' = 'shop', 'connector' = 'footfall', 'fields.cost' = 'price');
        create view v as select user_id as shopper, max(cost) c, sum(s.cost) b, -- a comment
        count(*) filter (where event_time >= AGO('24h') and event_type = 'buy') a from shop s group by user_id;
        """;

    assertThat(changes(file)).containsExactly("c KEPT", "b KEPT", "a KEPT");
  }

  @Test
  void eachFeatureHasOneKindOfChange() {
    String file =
        FILE.replace("'buy'", "'cart'")
            .replace("AS b", "AS total, SUM(price) + 1 AS more, MIN(price) AS least")
            .replace("MAX(price) AS c", "COUNT(*) AS n");

    assertThat(changes(file))
        .containsExactly(
            "a CHANGED filled",
            "total RENAMED stat:b",
            "more ADDED",
            "least ADDED filled",
            "n ADDED filled",
            "c DROPPED");
  }

  @Test
  void swappedNamesAreRenamed() {
    assertThat(
            changes(FILE.replace("AS b", "AS x").replace("AS c", "AS b").replace("AS x", "AS c")))
        .containsExactly("a KEPT", "c RENAMED stat:b", "b RENAMED stat:c");
  }

  @Test
  void aViewUnderANewNameIsFilledAndTheOldOneDropped() {
    UpgradePlan plan = UpgradePlan.between(BEFORE, manifest(FILE.replace("VIEW v", "VIEW w")));

    assertThat(plan.droppedViews()).containsExactly("v");
    assertThat(plan.changes())
        .filteredOn(UpgradePlan.Change::filled)
        .hasSize(3)
        .allMatch(it -> it.view().equals("w"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          user_id,         | event_type,                                               | Give the view a new name
          CREATE TABLE     | SET 'table.local-time-zone' = 'Asia/Tokyo'; CREATE TABLE  | The time zone changes
          CREATE TABLE     | SET 'pipeline.name' = 'other'; CREATE TABLE               | belongs to the pipeline 'main'
          """)
  void anUnsafeChangeIsRefused(String from, String to, String message) {
    String file =
        FILE.replace(from, to)
            .replace("BY user_id", from.startsWith("user") ? "BY event_type" : "BY user_id");

    assertThatThrownBy(() -> changes(file)).hasMessageContaining(message);
  }

  private static List<String> changes(String file) {
    return UpgradePlan.between(BEFORE, manifest(file)).requireSafe().changes().stream()
        .map(
            it ->
                it.qualifier().substring("stat:".length())
                    + " "
                    + it.kind()
                    + (it.formerly() == null ? "" : " " + it.formerly())
                    + (it.filled() ? " filled" : ""))
        .toList();
  }

  private static Manifest manifest(String file) {
    return DefinitionCompiler.compile(file, "test.sql", UpgradePlanTest.class.getClassLoader())
        .manifest();
  }
}
