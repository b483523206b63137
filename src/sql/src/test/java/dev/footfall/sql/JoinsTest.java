package dev.footfall.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.eval.JoinKeys;
import dev.footfall.event.RawRecord;
import dev.footfall.feature.Branch;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.format.EventDecoder;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.schema.Join;
import dev.footfall.schema.UserField;
import java.util.List;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests how joins compile. In each text, @ stands for the AS OF, and ¶ for a line break. */
public class JoinsTest {
  private static final String TABLES =
      "CREATE FUNCTION shout AS '%s';".formatted(Shout.class.getName())
          + Shop.TABLE.strip()
          + keyed(
              "product",
              "item STRING, maker INT, price DOUBLE, user_id STRING, loud AS shout(item)",
              "item")
          + keyed("maker", "id BIGINT, country STRING", "id")
          + keyed("stock", "item STRING, shop INT, units INT", "item, shop");
  private static final String PRODUCT = "events e LEFT JOIN product @ AS p ON p.item = e.item";

  /** A user's function. */
  public static final class Shout extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public String eval(String text) {
      return text + "!";
    }
  }

  private static String keyed(String name, String columns, String key) {
    return "CREATE TABLE %s (%s, PRIMARY KEY (%s) NOT ENFORCED) WITH ('connector' = 'footfall', 'topic' = '%1$s', 'format' = 'json');"
        .formatted(name, columns, key);
  }

  private static String view(String name, String aggregate, String from) {
    return "CREATE VIEW %s AS SELECT e.user_id, %s AS f FROM %s GROUP BY e.user_id;"
        .formatted(name, aggregate, from);
  }

  private static Definitions compile(String text) {
    return Shop.compile(text.replace("@", "FOR SYSTEM_TIME AS OF e.event_time").replace('¶', '\n'));
  }

  private static List<String> described(List<Join> joins) {
    return joins.stream()
        .map(
            join ->
                join.table().name()
                    + join.columns().stream()
                        .map(cell -> join.table().columns().get(cell.column()).name())
                        .toList())
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          events e JOIN ¶product p ON p.item = e.item | as in LEFT JOIN product FOR SYSTEM_TIME AS OF e.event_time AS p
          events e RIGHT JOIN ¶product @ AS p ON p.item = e.item | write JOIN or LEFT JOIN
          events e FULL JOIN ¶product @ AS p ON p.item = e.item | write JOIN or LEFT JOIN
          events e, ¶product @ AS p WHERE p.item = e.item | with the primary key in its ON
          events e JOIN ¶events @ AS p ON p.item = e.item | events is not a keyed table
          (WITH product AS (SELECT * FROM product WHERE price > 1) SELECT e.* FROM events e JOIN ¶product @ AS p ON p.item = e.item) e | by its own name
          events e JOIN ¶prodcut @ AS p ON p.item = e.item | there is no table or view 'prodcut'
          events e JOIN ¶stock @ AS s ON s.item = e.item | whole primary key of stock, (item, shop), with expressions of the event; add AND s.shop =
          events e JOIN ¶stock @ AS s ON s.item = e.item AND s.shop = s.units | add AND s.shop =
          events e JOIN ¶product @ AS p ON p.item = e.item OR p.price > 1 | add AND p.item =
          events e JOIN ¶maker @ AS m ON CAST(m.id AS STRING) = e.item | with that column alone on its side
          events e JOIN product AS p ¶@ ON p.item = e.item | the alias comes last
          events e JOIN maker @ AS m ON ¶m.id = SUM(quantity) | cannot hold an aggregate
          events e JOIN maker @ AS m ON m.id = ¶e.item | write CAST(item AS BIGINT)
          events e JOIN product FOR SYSTEM_TIME AS OF ¶NOW() AS p ON p.item = e.item | write FOR SYSTEM_TIME AS OF e.event_time
          events e JOIN product FOR SYSTEM_TIME AS OF ¶e.event_time - INTERVAL '1' DAY AS p ON p.item = e.item | as of the event's time
          events e LEFT JOIN product @ AS p ON p.item = e.item AND ¶e.event_time > AGO('1d') | move the time bound
          events e CROSS JOIN UNNEST(ARRAY[item]) AS x JOIN ¶product @ AS p ON p.item = x | before any UNNEST
          (SELECT user_id, MAX(event_time) AS event_time FROM events GROUP BY user_id) e JOIN ¶product @ AS p ON p.item = e.user_id | below the GROUP BY
          product e JOIN ¶maker @ AS m ON m.id = e.maker | a JOIN starts from events
          ¶product FOR SYSTEM_TIME AS OF NOW() AS e | stands only after JOIN
          events e JOIN product @ AS p ON p.item = e.item WHERE ¶price > 1 | write e.price or p.price
          """)
  void anotherJoinIsRefusedWithTheFormThatWorks(String from, String message) {
    assertThatThrownBy(() -> compile(TABLES + view("v", "COUNT(*)", from)))
        .isInstanceOf(FootfallException.class)
        .hasMessageStartingWith("features.sql:2: ")
        .hasMessageContaining(message);
  }

  @Test
  void viewsShareTheJoinsAndColumnsThatTheyRead() {
    String makers = PRODUCT + " LEFT JOIN maker @ AS m ON p.maker = m.id";
    Definitions definitions =
        compile(
            TABLES
                + "CREATE TEMPORARY VIEW unused AS SELECT s.units FROM events e JOIN stock @ AS s ON s.item = e.item AND s.shop = 1;"
                + view("countries", "MAX(m.country)", makers)
                + view("prices", "MAX(q.price)", "events e JOIN product @ AS q USING (item)")
                + view("plain", "COUNT(*)", makers));

    assertThat(described(definitions.table("events").joins()))
        .containsExactly("product[maker, price]", "maker[country]");
    assertThat(definitions.table("events").joins().get(0).table())
        .isEqualTo(definitions.table("product"));
    assertThat(definitions.views())
        .extracting(
            view -> definitions.joinedTablesOf(view).stream().map(EventTable::name).toList())
        .containsExactly(List.of("product", "maker"), List.of("product"), List.of());
  }

  @Test
  void onlyAnInnerJoinChangesATermThatReadsNothingOfIt() {
    List<View> views =
        compile(
                TABLES
                    + view("a", "SUM(quantity)", "events e")
                    + view("b", "SUM(quantity)", PRODUCT)
                    + view("c", "SUM(quantity)", PRODUCT.replace("LEFT", "")))
            .views();

    assertThat(views.get(1).fingerprints()).isEqualTo(views.get(0).fingerprints());
    assertThat(views.get(2).fingerprints()).isNotEqualTo(views.get(0).fingerprints());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          maker INT, | extra INT, maker INT, | true | true
          p.item = e.item | e.item = p.item | true | true
          price DOUBLE | price FLOAT | true | false
          'topic' = 'product' | 'topic' = 'product', 'fields.price' = 'cost' | true | false
          'topic' = 'product' | 'topic' = 'product', 'decimal-separator' = ',' | true | false
          'topic' = 'product' | 'topic' = 'product', 'fields.item' = 'sku' | false | true
          maker INT, | version_time TIMESTAMP_LTZ(3), maker INT, | false | true
          = e.item | = LOWER(e.item) | false | true
          product | article | false | true
          """)
  void storedResultsAndStateAreNamedByHowTheyAreRead(
      String old, String changed, boolean sameJoin, boolean sameCell) {
    String text = TABLES + view("v", "MAX(p.price)", PRODUCT);
    Definitions before = compile(text);
    Definitions after = compile(text.replace(old, changed));
    Join one = before.table("events").joins().get(0);
    Join other = after.table("events").joins().get(0);

    assertThat(one.id().equals(other.id())).isEqualTo(sameJoin);
    assertThat(one.columns().get(0).id() == other.columns().get(0).id()).isEqualTo(sameCell);
    assertThat(before.view("v").fingerprints().equals(after.view("v").fingerprints()))
        .isEqualTo(sameJoin && sameCell);
  }

  @Test
  void aJoinedColumnDependsOnItsKeyButDoesNotHoldIt() {
    Definitions definitions =
        compile(
            TABLES
                + view(
                    "v",
                    "MAX(p.loud || p.user_id)",
                    "(SELECT user_id AS u, item AS user_id, event_time FROM events) e JOIN product @ AS p ON p.item = e.u"));
    EventTable events = definitions.table("events");
    Branch branch = definitions.view("v").branches().get(0);
    Branch.Term term = branch.terms().get(0);
    Expression argument = term.arguments().get(0);

    assertThat(events.fields())
        .filteredOn(field -> branch.reads(term, field))
        .extracting(EventTable.Field::name)
        .containsExactly("user_id", "item");
    assertThat(branch.mentions(term, "class'" + Shout.class.getName() + "'")).isTrue();
    assertThat(UserField.of(events)).isNotEmpty().noneMatch(user -> user.isReadBy(argument));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BIGINT | quantity | 7
          TINYINT | quantity * 100.0 |
          DECIMAL(6, 2) | quantity | 7.00
          DECIMAL(6, 2) | quantity + 0.1000 | 7.10
          DECIMAL(6, 2) | quantity + 0.001 |
          DECIMAL(38, 18) | CAST(0.1 AS DOUBLE) | 0.100000000000000000
          INT | quantity + 0.00 | 7
          INT | quantity + 0.5 |
          INT | CAST(quantity AS DOUBLE) | 7
          INT | CAST(quantity AS DOUBLE) / 0 |
          DOUBLE | quantity | 7.0
          DOUBLE | -CAST(quantity - 7 AS DOUBLE) | 0.0
          FLOAT | quantity + 0.5 | 7.5
          FLOAT | CAST(0.1 AS DOUBLE) |
          """)
  void aNumberLooksUpTheKeyThatEqualsIt(String type, String number, String text) {
    EventTable events =
        compile(
                Shop.TABLE
                    + keyed("k", "id " + type, "id")
                    + view("v", "COUNT(*)", "events e JOIN k @ ON k.id = " + number))
            .table("events");
    Object[] row = new Object[events.width()];
    row[events.indexOf("quantity")] = 7;
    JoinKeys keys = new JoinKeys(events.joins().get(0), getClass().getClassLoader());

    assertThat(keys.of(row)).isEqualTo(text);
    assertThat(keys.failure()).isNull();
  }

  @Test
  void noWarningSaysThatAJoinedColumnMatchedNothing() {
    Definitions definitions =
        compile(
            TABLES
                + view(
                    "v",
                    "COUNT(*) FILTER (WHERE p.price > 1) + COUNT(*) FILTER (WHERE quantity > 1)",
                    PRODUCT.replace("LEFT", "")));
    EventTable events = definitions.table("events");
    View view = definitions.view("v");
    ClassLoader userCode = getClass().getClassLoader();
    UnmatchedFilters filters = new UnmatchedFilters(events, view, view.branches().get(0), userCode);
    String record =
        "{\"user_id\": \"ann\", \"event_type\": \"buy\", \"event_time\": 1700000000, \"quantity\": 1}";

    new EventDecoder(events, Settings.DEFAULTS, userCode)
        .decode(RawRecord.ofText(record), Long.MAX_VALUE)
        .rows()
        .forEach(filters::add);

    assertThat(UnmatchedFilters.warnings(List.of(filters)))
        .singleElement()
        .asString()
        .startsWith("no event matched quantity > 1");
  }
}
