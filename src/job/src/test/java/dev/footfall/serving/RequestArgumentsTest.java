package dev.footfall.serving;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.feature.RequestView;
import dev.footfall.file.Location;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A slash in a file's text stands for a line end. */
class RequestArgumentsTest {
  private static final RequestView VIEW =
      new RequestView(
          "rank",
          "asked",
          List.of(
              new Column("user_id", ValueType.STRING),
              new Column("item_id", ValueType.BIGINT),
              new Column("taste", ValueType.array(ValueType.INT))),
          Set.of("item_id"),
          List.of(),
          List.of(),
          List.of(),
          Map.of(),
          "");

  @TempDir Path folder;
  private final List<String> warnings = new ArrayList<>();

  @Test
  void theContextAloneIsOneRow() {
    assertThat(arguments("taste=[1,2] item_id=3 user_id=a=b").rows())
        .containsExactly(new Object[] {"a=b", 3L, List.of(1, 2)});
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "item_id/1/2/",
        "Candidates/Item ID;label/1;x/2;y",
        "{\"item_id\": 1}/{\"item_id\": \"2\", \"label\": 0}"
      })
  void eachRowOfAFileGetsTheContext(String file) throws IOException {
    assertThat(rows("user_id=7", file))
        .containsExactly(Arrays.asList("7", 1L, null), Arrays.asList("7", 2L, null));
    assertThat(warnings).singleElement().asString().endsWith("no column taste, so it is NULL.");
  }

  @Test
  void parquetRowsGetTheDeclaredTypes() throws SQLException {
    Path file = folder.resolve("rows.parquet");
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duck.createStatement()) {
      sql.execute(
          "COPY (SELECT 7::DOUBLE AS user_id, 3 AS item_id, [1.0, NULL] AS taste) TO '%s'"
              .formatted(file));
    }

    assertThat(
            new RequestArguments(VIEW, ZoneOffset.UTC, List.of())
                .rows(Location.of(file), CsvOptions.DEFAULTS, warnings::add))
        .containsExactly(new Object[] {"7", 3L, Arrays.asList(1, null)});
    assertThat(warnings).isEmpty();
  }

  @Test
  void idsThatWereWrittenAsFloatsGetAWarning() throws IOException {
    assertThat(rows("taste=", "user_id,item_id/7.0,1.0"))
        .containsExactly(Arrays.asList("7.0", 1L, null));
    assertThat(warnings).singleElement().asString().contains("such as 7.0 in user_id");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      7                   | item_id/1             | as in user_id=7, not as '7'
      userid=7            | item_id/1             | Did you mean user_id?
      user_id=7 user_id=8 | item_id/1             | user_id is given twice
      taste=[x]           | item_id/1             | taste: not JSON
      item_id=1           | item_id/1             | both on the command line and in
      taste=[]            | user_id/1             | item_id is NOT NULL
      item_id=1           | product/1             | has none of the columns user_id, item_id, taste
      taste=[]            | item_id/1/x           | rows:3: item_id: 'x' is not a number
      taste=[]            | user_id,item_id/1,/   | rows:2: item_id is empty, but is NOT NULL
      taste=[]            | user_id,item_id/1,2/1,2,3 | rows:3: the row has 3 cells
      """)
  void aMistakeIsNamed(String context, String file, String message) {
    assertThatThrownBy(() -> rows(context, file))
        .isInstanceOf(FootfallException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aFileHasAtMostTheRowsOfOneRequest() throws IOException {
    assertThat(rows("user_id=7", "item_id" + "/1".repeat(1000))).hasSize(1000);
    assertThatThrownBy(() -> rows("user_id=7", "item_id" + "/1".repeat(1001)))
        .hasMessageContaining("use training-set");
  }

  private List<List<Object>> rows(String context, String text) throws IOException {
    Path file = Files.writeString(folder.resolve("rows"), text.replace('/', '\n'));
    return arguments(context)
        .rows(Location.of(file), CsvOptions.ofCommandLine(Map.of()), warnings::add)
        .stream()
        .map(Arrays::asList)
        .toList();
  }

  private static RequestArguments arguments(String context) {
    return new RequestArguments(VIEW, ZoneOffset.UTC, List.of(context.split(" ", -1)));
  }
}
