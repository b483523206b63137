package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.footfall.FootfallException;
import dev.footfall.feature.RequestView;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The bodies have apostrophes for quotes. */
class RequestJsonTest {
  private static final ZoneId ZONE = ZoneId.of("Asia/Tokyo");
  private static final RequestView VIEW =
      new RequestView(
          "rank",
          "asked",
          List.of(
              new Column("user_id", ValueType.STRING),
              new Column("item", ValueType.BIGINT),
              new Column("price", ValueType.decimal(22, 2)),
              new Column("at", ValueType.INSTANT),
              new Column("taste", ValueType.array(ValueType.DOUBLE))),
          Set.of("user_id"),
          List.of(),
          List.of(),
          List.of(),
          Map.of(),
          "");

  @Test
  void everyRowGetsTheContextWhereverThatStands() {
    assertThat(rows("{'rows': [{'item': 1}, {}, {'taste': [1, null]}], 'context': {'user_id': 7}}"))
        .containsExactly(
            Arrays.asList("7", 1L, null, null, null),
            Arrays.asList("7", null, null, null, null),
            Arrays.asList("7", null, null, null, Arrays.asList(1.0, null)));
  }

  @Test
  void withoutRowsTheContextIsOneRowAndEmptyRowsAreNone() {
    assertThat(rows("\ufeff{'context': {'user_id': 'a'}}"))
        .containsExactly(Arrays.asList("a", null, null, null, null));
    assertThat(rows("{'context': null, 'rows': []}")).isEmpty();
  }

  @Test
  void valuesAreReadAsThoseOfEventsAre() {
    String body =
        """
        {'rows': [
          {'user_id': 7, 'item': '9007199254740993', 'price': 12345678901234567890.125, 'at': 1700000000},
          {'user_id': 7.0, 'item': 9007199254740993, 'price': '12345678901234567890.13', 'at': 1700000000000},
          {'user_id': '7', 'item': 9007199254740993, 'price': 1234567890123456789013e-2, 'at': '2023-11-15 07:13:20'}]}
        """;

    assertThat(rows(body))
        .hasSize(3)
        .containsOnly(
            Arrays.asList(
                "7",
                9007199254740993L,
                new BigDecimal("12345678901234567890.13"),
                Instant.parse("2023-11-14T22:13:20Z"),
                null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'rows': [{'user_id': 1}, {'item': 'x'}]}         | 1  | item    | rows[1].item: 'x' is not a number.
      {'context': {'taste': [1, 'x']}}                  | -1 | taste   | context.taste: 'x' is not a number.
      {'rows': [{'price': 1e999999999}]}                | 0  | price   | does not fit DECIMAL(22, 2)
      {'rows': [{'item': 1e999999999}]}                 | 0  | item    | does not fit BIGINT
      {'rows': [{'at': 1e999999999}]}                   | 0  | at      | is not clearly epoch seconds
      {'rows': [{'price': '1,200'}]}                    | 0  | price   | decimal comma; write a number as in 1250.5
      {'rows': [{'item': [1]}]}                         | 0  | item    | '[1]' is not BIGINT
      {'rows': [{'userId': 1}]}                         | 0  | userId  | rank takes no such column. Did you mean user_id?
      {'context': {'colour': 1}}                        | -1 | colour  | It takes user_id, item, price, at, taste.
      {'rows': [{'user_id': 1}, {'item': 2}]}           | 1  | user_id | NOT NULL
      {'context': {'user_id': null}, 'rows': [{}]}      | -1 | user_id | NOT NULL
      {}                                                | -1 | user_id | NOT NULL
      {'rows': [{'item': 1}, {'item': 1, 'item': 1}]}   | 1  | item    | given twice
      {'context': {'item': 1, 'item': 1}}               | -1 | item    | given twice
      {'context': {'item': 1}, 'rows': [{}, {'item': 1}]} | 1 | item   | also in the context
      {'rows': [{}, {'item': 1}, {}], 'context': {'item': 1}} | 1 | item | also in the context
      {'rows': [{'user_id': 1}, 5]}                     | 1  |         | rows[1]: must be an object
      """)
  void aFaultNamesItsRowAndColumn(String body, int row, String column, String message) {
    BadRequestException fault = catchThrowableOfType(BadRequestException.class, () -> rows(body));

    assertThat(fault).hasMessageContaining(message);
    assertThat(fault.row().orElse(-1)).isEqualTo(row);
    assertThat(fault.column().orElse(null)).isEqualTo(column);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      ``                       | The body must be as in
      [{'user_id': 1}]         | The body must be as in
      {'user_id': 1}           | cannot have the field 'user_id'
      {'rows': null}           | must be an array
      {'rows': [], 'rows': []} | has 'rows' twice
      {'rows': []} {}          | More follows
      {'rows': [{'user_id': 1} | cut short
      """)
  void aBodyOfAnotherShapeIsRefused(String body, String message) {
    assertThatThrownBy(() -> rows(body))
        .isExactlyInstanceOf(FootfallException.class)
        .hasMessageContaining(message);
  }

  @Test
  void unknownColumnsMayBeIgnoredAndAreThenListed() {
    RequestJson.Request request =
        RequestJson.parse(
            bytes("{'context': {'old': {'item': 1}, 'user_id': 1}, 'rows': [{'x': 1}, {'x': 2}]}"),
            VIEW,
            ZONE,
            true);

    assertThat(request.ignored()).containsExactly("old", "x");
    assertThat(request.rows().get(1)).containsExactly("1", null, null, null, null);
  }

  @Test
  void rowsAreLimitedAndSoIsTheContextTimesTheRows() {
    assertThat(rows(body("u", 1000))).hasSize(1000);
    assertThatThrownBy(() -> rows(body("u", 1001)))
        .isInstanceOf(RequestTooLargeException.class)
        .hasMessageContaining("at most 1000 rows");
    String large = "u".repeat(999_998);
    assertThat(rows(body(large, 16))).hasSize(16);
    assertThatThrownBy(() -> rows(body(large, 17)))
        .isInstanceOf(RequestTooLargeException.class)
        .hasMessageContaining("send at most 16 rows");
  }

  @Test
  void longNumbersAndNamesAndDeepNestingAreRefused() {
    for (String field :
        List.of(
            "'price': " + "9".repeat(100_000),
            "'user_id': " + "[".repeat(100_000),
            "'" + "n".repeat(100_000) + "': 1")) {
      assertThatThrownBy(() -> rows("{'context': {" + field + "}}"))
          .isInstanceOf(FootfallException.class)
          .hasMessageContaining("longer than");
    }
  }

  @Test
  void aDamagedBodyIsReadOrRefusedButNeverBreaksTheParser() {
    byte[] whole =
        bytes(
            "{'context': {'user_id': 'é\\u00e9', 'taste': [1e3, NaN]}, 'rows': [{'item': -1, 'price': 1.5, 'at': '2024-01-01T00:00Z'}, {}]}");
    Random random = new Random(1);
    for (int i = 0; i < 5_000; i++) {
      byte[] body = Arrays.copyOf(whole, i % 5 == 0 ? 1 + i % whole.length : whole.length);
      body[random.nextInt(body.length)] =
          i % 2 == 0 ? (byte) random.nextInt() : whole[random.nextInt(whole.length)];
      Throwable thrown = catchThrowable(() -> RequestJson.parse(body, VIEW, ZONE, false));
      if (thrown != null) {
        assertThat(thrown).as(new String(body, UTF_8)).isInstanceOf(FootfallException.class);
      }
    }
  }

  private static String body(String user, int rows) {
    return "{'context': {'user_id': '%s'}, 'rows': [%s]}"
        .formatted(user, String.join(",", Collections.nCopies(rows, "{}")));
  }

  private static List<List<Object>> rows(String body) {
    return RequestJson.parse(bytes(body), VIEW, ZONE, false).rows().stream()
        .map(Arrays::asList)
        .toList();
  }

  private static byte[] bytes(String body) {
    return body.replace('\'', '"').getBytes(UTF_8);
  }
}
