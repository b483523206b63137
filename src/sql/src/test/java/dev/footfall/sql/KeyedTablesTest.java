package dev.footfall.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.schema.UserField;
import dev.footfall.schema.UserKeys;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests how keyed tables compile. In each text, ¶ is a line break before the error. */
class KeyedTablesTest {
  private static final String ORDERS =
      "id BIGINT, user_id STRING, total INT, event_time TIMESTAMP_LTZ(3), PRIMARY KEY (id) NOT ENFORCED";
  private static final String COUNT = "SELECT total, COUNT(*) AS n FROM orders GROUP BY total";
  private static final String EVENTS = "SELECT user_id, event_time, quantity FROM events";
  private static final String BOTH =
      EVENTS + " UNION ALL SELECT user_id, event_time, total FROM orders";

  private static String orders(String columns) {
    return "CREATE TABLE orders (%s) WITH ('connector' = 'footfall', 'topic' = 'orders', 'format' = 'json');"
        .formatted(columns);
  }

  private static Definitions compile(String columns, String query) {
    return Shop.compile(
        (Shop.TABLE.strip() + orders(columns) + "CREATE VIEW v AS " + query).replace('¶', '\n'));
  }

  private static String features(String aggregates, String rows) {
    return "SELECT user_id, %s FROM (%s) GROUP BY user_id".formatted(aggregates, rows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id BIGINT PRIMARY KEY NOT ENFORCED, total INT | id
          id BIGINT NOT NULL, d DATE NOT NULL, total INT, CONSTRAINT k PRIMARY KEY (d, id) NOT ENFORCED | d id
          id STRING METADATA FROM 'key' VIRTUAL, total INT, twice AS 2 * total, PRIMARY KEY (id) NOT ENFORCED | id
          total INT, event_id DOUBLE, event_type DATE, PRIMARY KEY (event_id) NOT ENFORCED | event_id
          """)
  void aKeyedTableNeedsOnlyItsKey(String columns, String key) {
    Definitions definitions = compile(columns, COUNT);
    EventTable orders = definitions.table("orders");
    View view = definitions.view("v");

    assertThat(orders.primaryKey()).containsExactly(key.split(" "));
    assertThat(orders.columns()).extracting(Column::name).allMatch(columns::contains);
    assertThat(view.retracts(0)).isTrue();
    assertThat(definitions.userColumn(view)).isEqualTo(-1);
    assertThat(UserKeys.belongsToOneUser(view.branches().get(0).keys().get(0), orders)).isFalse();
    assertThat(UserField.of(orders)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id INT, ¶PRIMARY KEY (id) | write NOT ENFORCED
          id INT, PRIMARY KEY (¶di) NOT ENFORCED | names 'di', which is not a column
          id INT, PRIMARY KEY (¶id, id) NOT ENFORCED | names id twice
          id INT, k AS id + 1, PRIMARY KEY (¶k) NOT ENFORCED | k is computed
          id ARRAY<INT>, PRIMARY KEY (¶id) NOT ENFORCED | cannot be ARRAY<INT>
          id BIGINT METADATA FROM 'offset', PRIMARY KEY (¶id) NOT ENFORCED | record's value or key
          id INT PRIMARY KEY NOT ENFORCED, ¶k INT PRIMARY KEY NOT ENFORCED | one primary key
          id INT PRIMARY KEY NOT ENFORCED, ¶user_id STRING NOT NULL | NOT NULL would not be enforced
          id INT PRIMARY KEY NOT ENFORCED, ¶version_time BIGINT | version_time is BIGINT; declare it TIMESTAMP_LTZ(3)
          id BIGINT PRIMARY KEY NOT ENFORCED, ¶version_time AS TO_TIMESTAMP_LTZ(id, 3) | 'fields.version_time'
          """)
  void aWrongDeclarationIsRefusedWithItsLine(String columns, String message) {
    assertThatThrownBy(() -> compile(columns, COUNT))
        .isInstanceOf(FootfallException.class)
        .hasMessageStartingWith("features.sql:2: ")
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          APPROX_COUNT_DISTINCT(quantity) | COUNT(DISTINCT x)
          APPROX_PERCENTILE(quantity, 0.5) | PERCENTILE(x, 0.95)
          """)
  void aSketchIsRefusedOnlyWhereAKeyedRowCounts(String sketch, String exact) {
    String kinds =
        "SELECT user_id, quantity, 1 AS kind FROM events UNION ALL SELECT user_id, total, 2 FROM orders";

    assertThatThrownBy(() -> compile(ORDERS, features(sketch + " AS f", kinds)))
        .hasMessageContaining("keyed table")
        .hasMessageContaining("Write " + exact);
    assertThat(
            compile(ORDERS, features(sketch + " FILTER (WHERE kind = 1) AS f", kinds))
                .view("v")
                .retracts(0))
        .isFalse();
  }

  @Test
  void aViewOfKeyedRowsByUserIsShuffledButStillHasItsUserColumn() {
    Definitions definitions = compile(ORDERS, features("COUNT(*) AS n", BOTH));

    assertThat(definitions.isKeyedByUser(definitions.view("v"))).isFalse();
    assertThat(definitions.userColumn(definitions.view("v"))).isZero();
  }

  @Test
  void aNewKeyedBranchExtendsASumButGivesAMaximumNewState() {
    String aggregates = "SUM(quantity) AS total, MAX(quantity) AS most";
    Definitions before = compile(ORDERS, features(aggregates, EVENTS));
    Definitions after = compile(ORDERS, features(aggregates, BOTH)).continuing(before.manifest());

    assertThat(UpgradePlan.between(before.manifest(), after.manifest()).requireSafe().changes())
        .extracting(UpgradePlan.Change::kind)
        .containsExactly(UpgradePlan.Kind.EXTENDED, UpgradePlan.Kind.CHANGED);
    assertThat(after.view("v").fingerprints().get(1)).isNotIn(before.view("v").fingerprints());
  }

  @Test
  void theKeyAndTheVersionTimeArePartOfAMeaning() {
    String event = "id BIGINT, user_id STRING, total INT, event_time TIMESTAMP_LTZ(3)";

    assertThat(
            List.of(
                event,
                ORDERS,
                ORDERS.replace("(id)", "(id, total)"),
                "version_time TIMESTAMP_LTZ(3), " + ORDERS))
        .extracting(columns -> Shop.firstTerm(compile(columns, COUNT).view("v")).meaning())
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          (id) | (id, total) | from (id as a number) to (id as a number, total as a number)
          id BIGINT | id STRING | from (id as a number) to (id)
          , PRIMARY KEY (id) NOT ENFORCED | '' | from (id as a number) to none
          id BIGINT | id INT |
          """)
  void anUpgradeCannotChangeTheTextOfAKey(String old, String changed, String refusal) {
    Definitions before = compile(ORDERS, COUNT);
    Definitions after = compile(ORDERS.replace(old, changed), COUNT).continuing(before.manifest());

    List<String> refusals = UpgradePlan.between(before.manifest(), after.manifest()).refusals();

    assertThat(refusals).hasSize(refusal == null ? 0 : 1).allMatch(text -> text.contains(refusal));
  }
}
